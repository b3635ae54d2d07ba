"""The four stages, each a plain class without a clock."""
