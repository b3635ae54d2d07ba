"""The pages and plots that commands leave."""
