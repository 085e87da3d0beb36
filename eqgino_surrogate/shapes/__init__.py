"""Generated shapes to train on."""
