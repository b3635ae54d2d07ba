"""What each impedance controller must be told."""
