"""The limits on every command, and the watches that end a pull."""
