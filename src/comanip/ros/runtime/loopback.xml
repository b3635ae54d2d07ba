<?xml version="1.0" encoding="UTF-8"?>
<!-- UDP, as our nodes use beside a robot, but on 127.0.0.1 alone and with no multicast. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="comanip" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>loopback</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <metatrafficUnicastLocatorList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
        <!-- Fast DDS often loses its answer to a newcomer, who then waits up to 3 s for the next
             announcement. So each process keeps announcing itself while the others start. -->
        <discovery_config>
          <initialAnnouncements>
            <count>25</count>
            <period><sec>0</sec><nanosec>150000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
  <!-- A reliable message that a stalled node dropped is sent again after 0.2 s, not 3 s. -->
  <publisher profile_name="comanip_publisher" is_default_profile="true">
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>200000000</nanosec></heartbeatPeriod>
    </times>
  </publisher>
</profiles>
