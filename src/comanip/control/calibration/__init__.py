"""Finding this arm's friction, inertia and delay from a short motion."""
