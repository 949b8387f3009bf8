import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from payoff import words


@given(st.text("a '\"$`\\!*;=", min_size=1))
def test_an_option_survives_a_shell(value):
    assert shlex.split(words.flag("where", value)) == ["--where", value]


@pytest.mark.parametrize(("value", "written"), [(79_312.4, "79,300"), (-0.012345, "-0.0123"), (0.0, "0"), (40, "40")])
def test_estimates_are_cut_to_three_digits(value, written):
    assert words.rounded(value) == written
