"""Triage a commercial inbox."""
