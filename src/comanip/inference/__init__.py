"""What the person is doing: onset, goal and transition point."""
