"""Measuring a classifier, teaching it, certifying its threshold, and trying a change on past mail."""
