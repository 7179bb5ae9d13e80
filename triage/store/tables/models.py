"""Trained models, their examples and certificates."""
