"""Reach files, goal files and other tables, as labs save them."""
