"""The motor model's reaches, and their timing beside people's."""
