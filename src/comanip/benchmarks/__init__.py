"""Benchmarks: one file per group of rows, each with a `measure(run)` that yields them."""
