"""Human-like reaches: the stochastic optimal control problem and its solvers."""
