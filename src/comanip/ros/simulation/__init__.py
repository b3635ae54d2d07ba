"""What stands in for the robot on its topics: a simulator or a bag."""
