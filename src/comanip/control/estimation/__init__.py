"""The arm's state and the force on it, from the robot's samples."""
