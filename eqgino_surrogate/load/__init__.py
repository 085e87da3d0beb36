"""Parts under a load."""
