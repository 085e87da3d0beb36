"""Timings beside peers, on shapes that nothing was tuned to."""
