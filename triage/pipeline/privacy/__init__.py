"""Removing personal content."""
