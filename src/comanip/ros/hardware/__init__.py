"""The robot and its controller: commanding them, and checking them."""
