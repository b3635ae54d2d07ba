"""The phases of `authority`. Each owns its state."""
