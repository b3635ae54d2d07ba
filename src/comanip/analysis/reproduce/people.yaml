# Means of each person's medians, from the reaches in github.com/osigaud/ArmModelPython.
source: the planar reaches in github.com/osigaud/ArmModelPython, subjects 1 to 6
subjects: 6
reaches: 2632
left_out: 2
conditions:  # distance (m), width (m), movement time (s), peak time (s), peak speed (m/s)
- [0.0849, 0.005, 0.951, 0.244, 0.164]
- [0.0852, 0.010, 0.759, 0.258, 0.171]
- [0.0853, 0.020, 0.443, 0.246, 0.231]
- [0.0860, 0.040, 0.292, 0.261, 0.317]
- [0.2125, 0.005, 1.255, 0.278, 0.387]
- [0.2127, 0.010, 1.075, 0.285, 0.370]
- [0.2129, 0.020, 0.725, 0.273, 0.436]
- [0.2131, 0.040, 0.539, 0.285, 0.497]
- [0.3395, 0.005, 1.465, 0.320, 0.543]
- [0.3398, 0.010, 1.311, 0.320, 0.514]
- [0.3398, 0.020, 0.925, 0.301, 0.618]
- [0.3397, 0.040, 0.729, 0.303, 0.646]
