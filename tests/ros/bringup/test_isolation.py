import pytest

from comanip.ros.bringup.isolation import list_way_in, private_domain
from comanip.ros.runtime.transport import CYCLONE_ROOM, make_room_in_cyclone


def test_a_simulation_never_uses_a_middleware_that_it_cannot_confine(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    with private_domain() as environment:
        assert environment["RMW_IMPLEMENTATION"] == "rmw_fastrtps_cpp"
        assert list_way_in(environment).keys() == {"ROS_DOMAIN_ID", "RMW_IMPLEMENTATION"}


def test_humbles_cyclone_keeps_to_the_machine_with_room_for_every_process(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_cyclonedds_cpp")
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.setenv("CYCLONEDDS_URI", "file:///peers.xml")
    monkeypatch.delenv("ROS_LOCALHOST_ONLY", raising=False)
    with private_domain() as environment:
        assert environment["CYCLONEDDS_URI"] == CYCLONE_ROOM
        assert list_way_in(environment)["ROS_LOCALHOST_ONLY"] == "1"


@pytest.mark.parametrize("theirs", ["", "file:///peers.xml"])
def test_the_users_own_cyclone_settings_have_the_last_word(theirs):
    shell = {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp", "CYCLONEDDS_URI": theirs}
    shell |= make_room_in_cyclone(shell)
    assert shell["CYCLONEDDS_URI"].split(",") == [CYCLONE_ROOM, *filter(None, [theirs])]
    assert not make_room_in_cyclone(shell)
