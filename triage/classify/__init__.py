"""A message becomes a Classification."""
