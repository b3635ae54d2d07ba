"""How the robot helps. A strategy asks; the limits in `authority` decide."""
