"""From a file to a surface in a frame."""
