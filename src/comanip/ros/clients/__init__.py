"""Programs that drive or examine running nodes."""
