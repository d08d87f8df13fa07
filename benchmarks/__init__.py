"""Measurements of accuracy and speed. docs/benchmarks.md holds the results."""
