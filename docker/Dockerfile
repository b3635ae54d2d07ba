# Build from the repository's root: docker build -f docker/Dockerfile -t comanip .
ARG BASE_IMAGE=ros:jazzy-ros-base
FROM ${BASE_IMAGE}

# franka_ros2's image ends as another user.
# hadolint ignore=DL3002
USER root

# The solver is compiled at its first use, for the processor that runs it, so gcc stays.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev python3-pip \
        "ros-${ROS_DISTRO}-controller-manager-msgs" \
    && rm -rf /var/lib/apt/lists/*

# Into the system's Python, since that is the one that runs `ros2 launch`. Ubuntu 22.04's own pip
# would build an empty package, and apt's libraries are built for numpy 1.
ENV PIP_BREAK_SYSTEM_PACKAGES=1
COPY . /usr/src/comanip
# hadolint ignore=DL3013
RUN python3 -m pip install --no-cache-dir --ignore-installed pip \
    && python3 -m pip install --no-cache-dir --ignore-installed --only-binary :all: /usr/src/comanip

# pip puts the launch files under /usr/local, where the ament index must look too.
ENV AMENT_PREFIX_PATH=/usr/local \
    HOME=/tmp
WORKDIR /data
STOPSIGNAL SIGINT
ENTRYPOINT ["/bin/bash", "/usr/src/comanip/docker/entrypoint.sh"]
CMD ["comanip", "demo"]
