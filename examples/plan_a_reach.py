"""Plan the FR3's reach to a target 25 cm aside, and print the hand's speed along it."""

import numpy as np

from comanip import Config, Planner

config = Config()
arm = config.load_arm()
planner = Planner(arm, config.load_profile().motor, config.planner)

start, _ = arm.hand_pose(arm.ready)
goal = start + np.array([0.1, 0.25, -0.05])
plan = planner.plan(q=arm.ready, dq=np.zeros(7), goal=goal, width=0.02)

for t, velocity in zip(plan.t[::5], plan.velocity[::5], strict=True):
    speed = np.linalg.norm(velocity)
    print(f"{t:4.2f} s  {speed:4.2f} m/s  {'#' * round(60 * speed)}")
print(f"It ends {1e3 * np.linalg.norm(plan.position[-1] - goal):.1f} mm from the goal.")
