"""Running a user study, without ROS: its protocol, its course, and its rehearsal."""
