"""One reach, as each maker's software writes it."""

import numpy as np
import pytest

from comanip.errors import InputError
from comanip.model.minimum_jerk import minimum_jerk_progress
from comanip.tables.reach_files import read_reaches

T = np.arange(120) / 100
PATH = np.array([0.4, 0.1, 0.3]) + np.outer(
    minimum_jerk_progress(np.clip((T - 0.2) / 0.8, 0, 1)), (0.2, -0.1, 0.05)
)
EPOCH = 1_700_000_000


def rows(form, separator=","):
    """In `form`, m and mm are the hand's position, and o is another marker's."""

    def join(values):
        return separator.join(f"{value:.6f}" for value in values)

    lines = (
        form.format(
            n=n, t=f"{t:.2f}", m=join(p), mm=join(1e3 * p), o=join((1, 2, 3)), x=p[0], y=p[1],
            z=p[2], ns=EPOCH * 10**9 + n * 10**7, sec=EPOCH + n // 100, nsec=n % 100 * 10**7,
            late=EPOCH * 10**9 + n * 10**7 + n % 3 * 10**6, epoch=f"{EPOCH + t:.3f}",
        )
        for n, (t, p) in enumerate(zip(T, PATH, strict=True))
    )  # fmt: skip
    return "\n".join(lines) + "\n"


QUALISYS = "NO_OF_FRAMES\t120\nFREQUENCY\t100\nDATA_INCLUDED\t3D\nMARKER_NAMES\telbow\thand\n"
POSE = "{0}position{1}x,{0}position{1}y,{0}position{1}z," + ",".join(
    f"{{0}}orientation{{1}}{axis}" for axis in "xyzw"
)
WITH_MARKERS = {
    "motive": "Format Version,1.23,Take Name,a,Export Frame Rate,100.0,Length Units,Millimeters\n\n"
    + ",Type" + ",Rigid Body" * 8 + ",Rigid Body Marker" * 3 + "\n"
    + ",Name" + ",hand" * 8 + ",hand:Marker1" * 3 + "\n"
    + ",ID" + ",1" * 11 + "\n"
    + "," + ",Rotation" * 4 + ",Position" * 3 + ",Mean Marker Error" + ",Position" * 3 + "\n"
    + "Frame,Time (Seconds),X,Y,Z,W,X,Y,Z,,X,Y,Z\n"
    + rows("{n},{t},0,0,0,1,{mm},0.1,{o}"),
    "nexus": "Devices\n1000\n,,Plate - CoP,,\nFrame,Sub Frame,Cx,Cy,Cz\n,,mm,mm,mm\n"
    + rows("{n},0,{o}")
    + "\nTrajectories\n100\n,,Ana:elbow,,,Ana:hand,,,\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n"
    + ",,mm,mm,mm,mm,mm,mm\n" + rows("{n},0,{o},{mm}")
    + "\nModel Outputs\n100\n,,Ana:Angles,,\nFrame,Sub Frame,X,Y,Z\n,,deg,deg,deg\n1,0,1,2,3\n",
    "tracker": "Objects\n100\n,,Global Angle hand:hand,,,,,,Global Angle box:box,,,,,\n"
    + "Frame,Sub Frame" + ",RX,RY,RZ,TX,TY,TZ" * 2 + "\n," + ",rad,rad,rad,mm,mm,mm" * 2 + "\n"
    + rows("{n},0,{o},{mm},{o},{o}"),
    "qualisys": QUALISYS + "TRAJECTORY_TYPES\tMeasured\tMeasured\n" + rows("{o}\t{mm}", "\t"),
    "qualisys with times": QUALISYS + rows("{n}\t{t}\t{o}\t{mm}", "\t"),
    "qualisys with headings": QUALISYS
    + "Frame\tTime\telbow X\telbow Y\telbow Z\thand X\thand Y\thand Z\t\n"
    + rows("{n}\t{t}\t{o}\t{mm}", "\t"),
    "qualisys bodies": "FREQUENCY\t100\nBODY_NAMES\tbox\thand\n\n"
    + "Frame\tTime\tbox X\tY\tZ\tRoll\t\thand X\tY\tZ\tRoll\n"
    + rows("{n}\t{t}\t{o}\t0\t\t{mm}\t0", "\t"),
    "trc": "PathFileType\t4\t(X/Y/Z)\ta.trc\nDataRate\tUnits\n100\tmm\n"
    + "Frame#\tTime\telbow\t\t\thand\t\t\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n\n"
    + rows("{n}\t{t}\t{o}\t{mm}", "\t"),
    "plotjuggler": "__time," + POSE.format("/hand/pose/", "/") + ",/box/point/x,/box/point/y\n"
    + rows("{epoch},{m},0,0,0,1,,\n{epoch},,,,,,,,1,2"),
    "side by side": "time,ElbowX,ElbowY,ElbowZ,RHandX_mm,RHandY_mm,RHandZ_mm\n"
    + rows("{t},{o},{mm}"),
    "a row each": "time,marker,x,y,z\n" + rows("{t},elbow,{o}\n{t},hand,{m}"),
}  # fmt: skip
ALONE = {
    "rostopic": "%time,field.header.seq,field.header.stamp,field.header.frame_id,"
    + POSE.format("field.pose.", ".") + "\n" + rows("{late},{n},{ns},base,{m},0,0,0,1"),
    "rostopic unstamped": "%time,field.header.stamp,field.point.x,field.point.y,field.point.z\n"
    + rows("{ns},0,{m}"),
    "ros2 pose": rows("{sec},{nsec},fr3_link0,{m},0.0,0.0,0.0,1.0"),
    "ros2 point": rows("{sec},{nsec},,{m}"),
    "ros2 transform": rows("{sec},{nsec},world,hand,{m},0.0,0.0,0.0,1.0"),
    "split stamp": "header.stamp.sec,header.stamp.nanosec," + POSE.format("pose.", ".") + "\n"
    + rows("{sec},{nsec},{m},0,0,0,1"),
    "a row of units": "Time,X,Y,Z\ns,mm,mm,mm\n" + rows("{t},{mm}"),
    "with speeds": "t,tool_x,tool_y,tool_z,vx,vy,vz,force_x,force_y\n" + rows("{t},{m},{o},1,2"),
}  # fmt: skip


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (path := tmp_path / "take.csv").write_text(text, encoding)
        return read_reaches(path, **options)

    return read


def assert_is_the_reach(reaches):
    (reach,) = reaches
    np.testing.assert_allclose(reach.t - reach.t[0], T, atol=1e-6)
    np.testing.assert_allclose(reach.position, PATH, atol=1e-6)


@pytest.mark.parametrize("kind", WITH_MARKERS)
def test_markers_are_listed_until_one_is_chosen(read, kind):
    with pytest.raises(InputError, match=r"several markers\. Choose one with --marker: .*[hH]and"):
        read(WITH_MARKERS[kind])
    with pytest.raises(InputError, match="no marker 'foot'"):
        read(WITH_MARKERS[kind], marker="foot")
    assert_is_the_reach(read(WITH_MARKERS[kind], marker="Hand"))


@pytest.mark.parametrize("kind", ALONE)
def test_a_file_with_one_position_needs_no_option(read, kind):
    assert_is_the_reach(read(ALONE[kind]))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("frame,x,y,z\n" + rows("{n},{m}"), {"rate": 100}),
        ("x,y,z\n" + rows("{m}"), {"rate": 100}),
        ("t,x,y,z\n" + rows("{n},{m}"), {"rate": 100}),
        ("t,x,y,z\n" + rows("{t},{m}"), {"rate": 100}),
        ("time,Uhr,x,y,z\n" + rows("0,{t},{m}"), {"columns": {"t": "uhr"}}),
        ("t,a,b,c\n" + rows("{t},{m}"), {"columns": {"x": "a", "y": "b", "z": "c"}}),
        ("t,x,y,z\n" + rows("{t},{x},{z},{y}"), {"columns": {"y": "z", "z": "y"}}),
        ("t,x,y,z\n" + rows("{t},-{x},{y},{z}"), {"columns": {"x": "-x"}}),
        (rows("{t} {m}", " "), {"columns": {"t": 1, "x": 2, "y": 3, "z": 4}}),
    ],
    ids=lambda value: str(value)[:24],
)
def test_options_say_what_the_file_does_not(read, text, options):
    assert_is_the_reach(read(text, **options))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rate": 120}, "not --rate 120"),
        ({"rate": float("nan")}, "rate is nan"),
        ({"length_unit": "inch"}, "length_unit is 'inch'"),
        ({"columns": {"t": "clock"}}, "no column 'clock'. Its columns are: t, x, y, z"),
        ({"columns": {"hand": "x"}}, "none of ours"),
    ],
)
def test_an_option_that_does_not_fit_is_named(read, options, cause):
    with pytest.raises(InputError, match=cause):
        read("t,x,y,z\n" + rows("{t},{m}"), **options)


def test_labels_that_are_not_understood_are_named_when_the_clock_restarts(read, caplog):
    text = "Proband,t,x,y,z\n" + rows("a,{t},{m}") + rows("b,{t},{m}")
    assert len(read(text)) == 2
    assert "clock starts again" in caplog.text and "ignored: Proband" in caplog.text
    assert [reach.subject for reach in read(text, columns={"subject": "Proband"})] == ["a", "b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Åsa", "Müller", "José", "Søren", "Œuvre", "Weiß"])
def test_a_name_keeps_its_letters(read, name, encoding):
    assert read("subject,t,x,y,z\n" + rows(name + ",{t},{m}"), encoding)[0].subject == name
