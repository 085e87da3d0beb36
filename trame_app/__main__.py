"""One session: started by the gateway, or by trame's launcher with `--port` and `--authKey`."""

import json
import os
import signal
import sys
import threading

from trame.app import get_server

import eqgino_surrogate as eq

from .layout import build
from .session import Session

IDLE_SECONDS = 60


def main() -> None:
    """Serve until the last tab has been gone for a while."""
    server = get_server(client_type="vue3", ws_max_msg_size=4 << 20)
    server.cli.add_argument("--child", action="store_true", help="take settings from the gateway")
    server.cli.add_argument("--model", action="append", default=[], help="a model file to offer")
    options = server.cli.parse_known_args()[0]
    settings = {"file": str(eq.example("van")), "units": None, "models": options.model, "device": None}
    if options.child:
        settings = json.loads(sys.stdin.readline())
        announce = os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        server.cli.set_defaults(
            authKey=settings.pop("secret"), port=0, host="127.0.0.1", timeout=IDLE_SECONDS
        )
        server.controller.on_server_ready.add(lambda **_: print(server.port, file=announce, flush=True))
    else:
        server.cli.set_defaults(authKey="auto")  # never trame's public key
    os.environ["WSLINK_WS_COMPRESS"] = "0"  # fields do not shrink by enough to pay for it
    session = Session(server, **settings)
    build(server, session)

    def end(*_: object) -> None:
        session.close()
        os._exit(0)  # a prediction in another thread is not worth waiting for

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end)
    if options.child:
        threading.Thread(target=lambda: end(sys.stdin.read()), daemon=True).start()
    try:
        server.start(open_browser=False, thread=True)
    except BaseException:
        session.close()
        raise
    end()


if __name__ == "__main__":
    main()
