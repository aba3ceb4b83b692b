from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.errors import RidgelatchError
from host.model.dates import parse_date, parse_expiry

DATES = st.dates(date(2000, 1, 1), date(2099, 12, 31))
CLEAR = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y", "%Y-%m-%d 00:00:00"]
ORDERS = {"dmy": "%d/%m/%y", "mdy": "%m/%d/%y", "ymd": "%y/%m/%d"}


@given(DATES, st.sampled_from(CLEAR), st.sampled_from([None, *ORDERS]))
def test_clear_spellings(day, spelling, order):
    assert parse_date(day.strftime(spelling), order) == day


@given(DATES, st.sampled_from([("%d/%m/%Y", "dmy"), ("%m/%d/%Y", "mdy")]), st.sampled_from("/.-"))
def test_day_and_month_are_never_guessed(day, style, separator):
    text = day.strftime(style[0]).replace("/", separator)
    assert parse_date(text, style[1]) == day
    if day.day <= 12 and day.day != day.month:
        with pytest.raises(RidgelatchError, match="could be"):
            parse_date(text)
    else:
        assert parse_date(text) == day


@given(st.dates(date(2000, 1, 1), date(2068, 12, 31)), st.sampled_from(list(ORDERS)), st.sampled_from("/.-"))
def test_a_short_year_gives_the_day_meant_or_a_refusal_that_offers_it(day, order, separator):
    text = day.strftime(ORDERS[order]).replace("/", separator)
    try:
        assert parse_date(text) == day
    except RidgelatchError as error:
        assert str(day) in str(error)
    assert parse_date(text, order) == day == parse_date(day.strftime("%d-%b-%y"), "mdy")


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("27-03-31", "2027-03-31 or 2031-03-27"),
        ("27-Mar-31", "2027-03-31 or 2031-03-27"),
        ("3.4.2027", "2027-03-04 or 2027-04-03"),
        ("1/1/70", "1970-01-01 or 2070-01-01"),
        ("31-Dec-99", "1999-12-31 or 2099-12-31"),
        *((text, "never or a date that is not known") for text in ("n/a", "-", "no", "None")),
    ],
)
def test_a_doubtful_expiry_is_refused_with_both_readings(text, readings):
    with pytest.raises(RidgelatchError, match=readings):
        parse_expiry(text)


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


def test_a_spreadsheets_count_of_days_is_named():
    with pytest.raises(RidgelatchError, match="format its column as dates"):
        parse_date("47848")
