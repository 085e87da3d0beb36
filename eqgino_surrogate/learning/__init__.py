"""Samples, training and model files."""
