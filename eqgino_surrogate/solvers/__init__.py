"""Drivers of the real solvers."""
