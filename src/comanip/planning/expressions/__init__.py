"""The problem as CasADi expressions. A change to any file here renews the compiled code."""
