"""Arms: URDF, kinematics, and dynamics as CasADi expressions."""

GRAVITY = 9.81  # m/s²
