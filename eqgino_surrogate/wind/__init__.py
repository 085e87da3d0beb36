"""Bodies in a free stream."""
