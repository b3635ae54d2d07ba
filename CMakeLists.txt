cmake_minimum_required(VERSION 3.20)
project(comanip NONE)

find_package(ament_cmake_core REQUIRED)
find_package(ament_cmake_python REQUIRED)

ament_python_install_package(comanip PACKAGE_DIR src/comanip)
install(DIRECTORY launch config DESTINATION share/comanip
  PATTERN __pycache__ EXCLUDE PATTERN ament_index EXCLUDE)

# The scripts take `python3` from the path, so that they find an active environment's libraries.
function(install_script name destination code)
  file(WRITE "${CMAKE_BINARY_DIR}/scripts/${name}" "#!/usr/bin/env python3\n${code}\n")
  install(PROGRAMS "${CMAKE_BINARY_DIR}/scripts/${name}" DESTINATION ${destination})
endfunction()

install_script(comanip bin "from comanip.cli.main import main\nmain()")
foreach(node state_estimator goal_inference trajectory_planner authority watchdog recorder
    experiment gripper markers simulator player)
  install_script(${node} lib/comanip
    "import sys\nfrom comanip.ros.main import run_node\nsys.exit(run_node('${node}', sys.argv[1:]))")
endforeach()

ament_package()
