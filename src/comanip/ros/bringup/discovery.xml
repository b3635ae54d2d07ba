<?xml version="1.0" encoding="UTF-8"?>
<!-- On one machine, Fast DDS often loses its answer to a newcomer, who then waits up to 3 s for the
     next announcement. So each process keeps announcing itself while the others start. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="comanip" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <initialAnnouncements>
            <count>25</count>
            <period>
              <sec>0</sec>
              <nanosec>150000000</nanosec>
            </period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
