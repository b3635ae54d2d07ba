cmake_minimum_required(VERSION 3.20)
project(franka_msgs)

# The generators need ament_cmake_ros for shared libraries alone, and it would bring gtest along.
set(BUILD_SHARED_LIBS ON)
set(ament_cmake_ros_DIR ${CMAKE_BINARY_DIR})
file(WRITE ${CMAKE_BINARY_DIR}/ament_cmake_rosConfig.cmake "")

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(service_msgs REQUIRED)

# The wheels of ROS name include folders of the machine that built them.
foreach(package builtin_interfaces geometry_msgs service_msgs std_msgs)
  set_target_properties(${package}::${package}__rosidl_generator_py
    PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endforeach()

file(GLOB types RELATIVE ${CMAKE_SOURCE_DIR} msg/*.msg srv/*.srv)
rosidl_generate_interfaces(franka_msgs ${types} DEPENDENCIES geometry_msgs)
ament_package()
