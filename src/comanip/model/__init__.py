"""Arms: URDF, kinematics, and dynamics as CasADi expressions."""
