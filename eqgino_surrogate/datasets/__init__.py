"""Folders of solved cases, as solvers and publishers leave them."""
