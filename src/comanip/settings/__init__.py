"""Every parameter, declared once with its unit, range and description."""
