"""What the hand carries beyond the declared payload: weighing it, and letting it go."""
