"""The fixture scene: boxes that are picked up from a table, turned and seated."""
