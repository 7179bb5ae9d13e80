"""Measurements of accuracy, speed and fault tolerance. Run one with `python -m benchmarks.NAME`."""
