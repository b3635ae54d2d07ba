import gzip

import numpy as np
import pandas as pd
import pytest
from made_reaches import make_operator

from comanip.errors import InputError
from comanip.tables.reach_files import read_reaches, write_reaches

REACHES = make_operator(3)
LENGTHS = ["x", "y", "z", "goal_x", "goal_y", "goal_z", "width"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "reaches.csv"


@pytest.fixture
def table(path):
    write_reaches(path, REACHES)
    return pd.read_csv(path)


def read(table, path, **units):
    table.to_csv(path, index=False)
    return read_reaches(path, **units)


def scale(table, columns, factor):
    return table.assign(**{name: table[name] * factor for name in columns})


def assert_same(reaches):
    assert [(r.subject, r.trial) for r in reaches] == [(r.subject, r.trial) for r in REACHES]
    for found, true in zip(reaches, REACHES, strict=True):
        for name in ("t", "position", "goal", "width"):
            np.testing.assert_allclose(getattr(found, name), getattr(true, name), atol=1e-6)


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " "])
def test_order_case_separator_and_other_columns_do_not_matter(table, path, separator):
    random = np.random.default_rng(ord(separator))
    table = table.assign(note="ok", vx=1)
    table = table[random.permutation(table.columns)]
    table.columns = [random.choice([str.upper, str.title])(name) for name in table.columns]
    table.to_csv(path, sep=separator, index=False)
    assert_same(read_reaches(path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_european_spreadsheet_reads_the_same(table, path, encoding):
    text = table.to_csv(sep=";", decimal=",", index=False)
    path.write_text(f"Versuch für März\n\n{text};;;\n\n", encoding, newline="\r\n")
    assert_same(read_reaches(path))


def test_joined_and_compressed_files_read_the_same(table, tmp_path):
    text = "# one export per trial\n".join(t.to_csv(index=False) for _, t in table.groupby("trial"))
    (path := tmp_path / "reaches.csv.gz").write_bytes(gzip.compress(text.encode()))
    assert_same(read_reaches(path))


def test_rows_may_be_shuffled_or_doubled(table, path):
    reaches = read(pd.concat([table, table[::7]]).sample(frac=1, random_state=0), path)
    assert_same(sorted(reaches, key=lambda reach: reach.trial))


def test_time_and_a_plane_are_enough(table, path):
    reaches = read(table[["t", "x", "y"]], path)
    assert [reach.trial for reach in reaches] == ["1", "2", "3"]
    np.testing.assert_allclose(reaches[1].position, REACHES[1].position * (1, 1, 0), atol=1e-6)
    assert reaches[1].goal is None and reaches[1].width is None


def test_uneven_rates_and_gaps_leave_the_samples_that_are_there(table, path):
    table = table[table.trial == 1].sample(frac=0.6, random_state=0).sort_index()
    table.loc[table.t.between(0.6, 0.7), ["x", "y"]] = np.nan
    (reach,) = read(table, path)
    np.testing.assert_allclose(np.c_[reach.t, reach.position], table.dropna()[list("txyz")])


@pytest.mark.parametrize("form", ["{}_{}", "{} [{}]", "{} ({})"])
def test_units_in_the_header_are_converted(table, path, form):
    table = scale(table, ["t", *LENGTHS], 1000)
    names = {name: form.format(name, "mm") for name in LENGTHS} | {"t": form.format("Time", "ms")}
    assert_same(read(table.rename(columns=names), path))


def test_units_may_be_given_instead(table, path):
    assert_same(read(scale(table, ["t", *LENGTHS], 1000), path, length_unit="mm", time_unit="ms"))


@pytest.mark.parametrize(
    ("columns", "factor", "cause"),
    [
        (["t"], 1000, "not in seconds"),
        (LENGTHS[:6], 1000, "not in metres"),
        (LENGTHS[:6], 100, "not in metres"),
        (LENGTHS[3:6], 1000, "goal would be away"),
        (["width"], 1000, "width_mm"),
        (["width"], 0.001, "width_m"),
    ],
)
def test_other_units_are_never_read_as_metres_or_seconds(table, path, columns, factor, cause):
    with pytest.raises(InputError, match=cause):
        read(scale(table, columns, factor), path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found no column"),
        ("t,x\n0,0\n", "no column named y"),
        ("t,x,y\n", "no row"),
        ("t,x,y\n0,0,0\n0.01,abc,0\n", "line 3: x is 'abc'"),
        ("t,x,y\n0,01,0,2,0,3\n", "semicolons"),
        ("t,x,X,y\n0,0,0,0\n", "both name"),
        ("Zeit,x,y\n0,0,0\n", "Its columns are: Zeit, x, y.*--rate"),
        ("Title\nt;a;b\n0;0;0\n", "Its columns are: t, a, b"),
        ("t,x [in],y\n0,0,0\n", "one of m, cm, mm"),
        ("t,x,y,goal_x\n0,0,0,1\n", "goal_y"),
    ],
)
def test_a_bad_file_names_its_fault(path, text, cause):
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        read_reaches(path)


def test_two_reaches_under_one_name_are_not_merged(table, path):
    with pytest.raises(InputError, match="time starts again"):
        read(table.assign(trial=1), path)
