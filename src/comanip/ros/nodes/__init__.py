"""One module per node."""
