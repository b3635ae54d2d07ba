"""`python -m comanip.ros NODE --ros-args …` runs one node."""

import sys

from comanip.ros.main import run_node

sys.exit(run_node(sys.argv[1], sys.argv[2:]))
