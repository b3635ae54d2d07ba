"""What all nodes run on: parameters, typed topics and the loop."""
