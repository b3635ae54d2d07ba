"""How well and how quickly goals are inferred."""
