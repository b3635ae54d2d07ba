import pytest

from comanip.errors import InputError
from comanip.yaml_files import parse_yaml

DOUBLING = "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(30))
DEEPENING = "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(100))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "a is set twice, on lines 1 and 3"),
        ("a.b: 1\na:\n  b: 2", r"a\.b is set twice, on lines 1 and 3"),
        ("- {a: 1,\n   a: 1}", "on lines 1 and 2"),
        ("a: " + "[" * 100_000, "nest"),
        ("a0: &a0 [1]\n" + DEEPENING, "nested over"),
        ("a: &a {b: *a}", "holds itself"),
        ("a0: &a0 [1]\n" + DOUBLING, "values, with its aliases"),
        ("a: 2024-13-45", "month"),
        ("a: !!python/name:os.system", "constructor"),
    ],
    ids=lambda text: text[:20],
)
def test_a_text_past_reason_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "lab.yaml")


def test_aliases_and_merges_of_an_ordinary_size_work():
    document = parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\nc: [{x: 1}, {x: 1}]", "lab.yaml")
    assert document["b"] == {"x": 1, "y": 3}
