import numpy as np
import pytest

from comanip.arrays import check_array, check_number
from comanip.errors import InputError


def test_lists_become_floats_and_arrays_are_not_copied():
    assert check_array("path", [[1, 2, 3]], (None, 3)).dtype == float
    array = np.ones(3)
    assert check_array("width", array, (), (3,)) is array


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, 2], "goal must be 3 numbers, not 2 numbers"),
        ([[1, 2, 3]], "not 1 × 3 numbers"),
        ([1, [2], 3], "goal must be 3 numbers"),
        (None, "not None"),
        (["1", "2", "3"], "goal must be 3 numbers"),
        ([1j, 0, 0], "goal must be 3 numbers"),
        ([1, np.nan, 3], "goal holds nan"),
    ],
)
def test_a_bad_array_is_named(values, message):
    with pytest.raises(InputError, match=message):
        check_array("goal", values, (3,))


def test_a_number_keeps_to_its_bound():
    assert check_number("mass", 0, at_least=0) == 0.0
    with pytest.raises(InputError, match="width is 0, and must be over 0"):
        check_number("width", 0, above=0)
