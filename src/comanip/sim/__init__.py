"""A simulated arm, controller and person."""
