# Medians derived from the planar reaches in github.com/osigaud/ArmModelPython (Data/Experimental).
source: the planar reaches in github.com/osigaud/ArmModelPython, subjects 1 to 6
subjects: 6
reaches: 2632
left_out: 2
conditions:  # distance (m), width (m), movement time (s), peak time (s), peak speed (m/s)
- [0.0846, 0.005, 0.910, 0.245, 0.167]
- [0.0846, 0.010, 0.740, 0.254, 0.171]
- [0.0850, 0.020, 0.440, 0.240, 0.236]
- [0.0857, 0.040, 0.290, 0.262, 0.315]
- [0.2109, 0.005, 1.210, 0.286, 0.371]
- [0.2120, 0.010, 1.050, 0.285, 0.376]
- [0.2120, 0.020, 0.710, 0.271, 0.455]
- [0.2120, 0.040, 0.540, 0.287, 0.504]
- [0.3369, 0.005, 1.430, 0.325, 0.516]
- [0.3378, 0.010, 1.270, 0.322, 0.502]
- [0.3377, 0.020, 0.900, 0.301, 0.636]
- [0.3382, 0.040, 0.730, 0.304, 0.664]
