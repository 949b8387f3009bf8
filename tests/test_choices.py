import pytest

from payoff import InputError
from payoff.choices import one_of

WAYS = ("median", "neighbours")


@pytest.mark.parametrize(
    ("options", "chosen"), [({}, None), ({"impute": " Median"}, "median"), ({"impute": "KNN"}, "neighbours")]
)
def test_a_choice_is_found_in_any_case_or_by_another_name(options, chosen):
    assert one_of(options, "impute", WAYS, None, {"knn": "neighbours"}) == chosen


@pytest.mark.parametrize(("typed", "remedy"), [("medain", 'Did you mean "median"'), (3, "median and neighbours")])
def test_any_other_is_refused_with_a_remedy(typed, remedy):
    with pytest.raises(InputError, match=f'no --impute "{typed}".*{remedy}'):
        one_of({"impute": typed}, "impute", WAYS, "median")
