"""The browser app. `gateway.py` gives each browser tab a process of its own, which runs `session.py`."""
