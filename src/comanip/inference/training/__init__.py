"""Training the goal network, on recorded and made-up reaches of many people, tasks and arms."""
