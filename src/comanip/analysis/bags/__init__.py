"""Reading bags of any kind, and finding the trials in them."""
