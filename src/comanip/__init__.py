"""Human-robot co-manipulation for Franka arms."""

__version__ = "0.1.0"
