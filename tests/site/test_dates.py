from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.errors import RidgelatchError
from host.site.dates import parse_date

DATES = st.dates(date(2000, 1, 1), date(2099, 12, 31))
CLEAR = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%d-%b-%y",
    "%Y-%m-%d 00:00:00",
]


@given(DATES, st.sampled_from(CLEAR), st.sampled_from([None, "dmy"]))
def test_clear_spellings(day, spelling, order):
    assert parse_date(day.strftime(spelling), order) == day


@given(DATES, st.sampled_from([("%d/%m/%Y", "dmy"), ("%m/%d/%y", "mdy")]))
def test_slashes_are_never_guessed(day, style):
    text = day.strftime(style[0])
    assert parse_date(text, style[1]) == day
    if day.day <= 12 and day.day != day.month:
        with pytest.raises(RidgelatchError, match="could be"):
            parse_date(text)
    else:
        assert parse_date(text) == day


@pytest.mark.parametrize("text", ["2030-02-30", "47848", "2030", "soon", "1999-01-01", "2030-12-31 18:00"])
def test_what_is_not_a_date(text):
    with pytest.raises(RidgelatchError, match="not a date"):
        parse_date(text)


@given(st.text("0123456789-/. may٣²") | st.text())
def test_any_text_gives_a_date_or_a_refusal(text):
    try:
        assert 2000 <= parse_date(text).year <= 2099
    except RidgelatchError as error:
        assert "write it" in str(error)
