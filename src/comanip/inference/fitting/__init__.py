"""Fitting a profile to recorded reaches."""
