"""Recipes that rebuild the bundled models."""
