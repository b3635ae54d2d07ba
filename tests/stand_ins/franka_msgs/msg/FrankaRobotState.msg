# Only the fields that comanip reads.
geometry_msgs/InertiaStamped inertia_load
geometry_msgs/PoseStamped f_t_ee
uint8 robot_mode
