"""What is known of the goals before and during a reach."""
