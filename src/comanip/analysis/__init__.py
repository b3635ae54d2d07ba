"""Bags, trial figures, studies and reports."""
