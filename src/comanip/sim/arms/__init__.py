"""The simulated arm: its physics and its sensors."""
