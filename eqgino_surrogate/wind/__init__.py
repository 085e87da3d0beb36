"""Bodies in a stream, free or over a ground."""
