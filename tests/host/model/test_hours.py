import pytest
from hypothesis import given
from hypothesis import strategies as st

from host.errors import RidgelatchError
from host.model.hours import format_hours, parse_hours

DAY = 1440
OFFICE = "Mon-Fri 09:00-17:00"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("mon-fri 9:00-17:00", OFFICE),
        ("Monday to Friday: 9am – 5pm", OFFICE),
        ("weekdays 9-17", OFFICE),
        ("Mon-Fri 9 a.m. - 5 p.m.", OFFICE),
        ("Mo-Fr 0900-1700", OFFICE),
        ("Mon, Tue, Wed, Thurs & Fri 9.00-17.00", OFFICE),
        ("Ｍｏｎ－Ｆｒｉ\u00a009:00:00-17:00:00", OFFICE),
        ("Sat 10-14, Sun 12pm-2pm", "Sat 10:00-14:00; Sun 12:00-14:00"),
        ("Sat 10-14\nSun 10-14", "Sat-Sun 10:00-14:00"),
        ("Tue 8-12, 11-13, 14-15", "Tue 08:00-13:00, 14:00-15:00"),
        ("weekends", "Sat-Sun 00:00-24:00"),
        ("6:30-22:00", "Mon-Sun 06:30-22:00"),
        ("Sat-Mon 12am-12pm", "Mon 00:00-12:00; Sat-Sun 00:00-12:00"),
        ("Fri 18:00-00:00", "Fri 18:00-24:00"),
        ("daily 00:00-24:00", "always"),
        (" 24/7 ", "always"),
        ("Mon 01:00-05:00", "Mon 01:00-05:00"),
        ("Mon 1am-5am", "Mon 01:00-05:00"),
        ("Mon 9:00-12:00 and 13:00-17:00", "Mon 09:00-12:00, 13:00-17:00"),
        ("Mon 9am-17:00", "Mon 09:00-17:00"),
        ("Mon 22-6", "Mon 22:00-24:00; Tue 00:00-06:00"),
        ("Mon 20:00-08:00", "Mon 20:00-24:00; Tue 00:00-08:00"),
        ("Mon 17:00-24:00; Tue 00:00-08:00", "Mon 17:00-24:00; Tue 00:00-08:00"),
        ("Mon noon-midnight", "Mon 12:00-24:00"),
        ("Mon 9am to noon", "Mon 09:00-12:00"),
        ("Mon 9am-midnight; Tue midnight-5pm", "Mon 09:00-24:00; Tue 00:00-17:00"),
        ("Mon 6pm-12am", "Mon 18:00-24:00"),
        ("Mon all day\nWed 9-17", "Mon 00:00-24:00; Wed 09:00-17:00"),
    ],
)
def test_hours_as_people_write_them(typed, meant):
    assert format_hours(parse_hours(typed)) == meant


def test_sunday_night_runs_into_monday():
    assert parse_hours("Sun 22:00-02:00") == ((0, 120), (6 * DAY + 22 * 60, 7 * DAY))


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("Mon 9-5", "morning or evening"),
        ("Mon 1-5pm", "morning or evening"),
        ("Mon 08:00-08:00", "no time or all day"),
        ("Mon 8:00-25:00", "no time 25:00"),
        ("Mon 8:61-9:00", "no time 8:61"),
        ("Mnday 8-12", '"mnday" is not a day'),
        ("never", "--doors none"),
        ("None", "--doors none"),
        ("Mon-Fri 9pm-5pm", "two spans: 21:00-24:00, and 00:00-17:00 on the next day"),
        ("Mon-Fri 17:00-09:00", "a slip or a night of over 12 hours"),
        ("Mon 6-midnight", "06:00-24:00 or 18:00-24:00"),
        ("Mon noon-5", "morning or evening"),
        ("Mon noon30-17:00", "must stand alone"),
        ("Mon 09:00-12:00; 14:00-17:00", "put commas between"),
        ("9-17 Mon-Fri", "days before their times"),
        ("Mon-Fri; 9-17", "days before their times"),
        ("Mon 8:00", "neither a day nor a span"),
        (";", "days before their times"),
        ("", "days before their times"),
        ("Mon-Fri 1-5", "01:00-05:00 or 13:00-17:00"),
        ("Sat 2-6", "02:00-06:00 or 14:00-18:00"),
        ("9:00-12:00 and 1:00-5:00", '"1:00-5:00" .* 01:00-05:00 or 13:00-17:00'),
        ("Tue 7:30-9:30", "07:30-09:30 or 19:30-21:30"),
        ("Fri 6-12", "06:00-12:00 or 18:00-24:00"),
        ("09:00-05:00", "09:00-05:00 or 09:00-17:00"),
        ("14:00-6:00", "14:00-06:00 or 14:00-18:00"),
        ("9am-12am", "09:00-24:00 or 09:00-12:00"),
        ("8pm-12pm", "20:00-12:00 or 20:00-24:00"),
        ("12am-5pm", "00:00-17:00 or 12:00-17:00"),
        ("Sun 00:00-00:00", "no time or all day"),
        ("Mon\nWed 9-17", "Monday could be all day or 09:00-17:00"),
        ("Mon-Fri 9-17, Sat", "Saturday could be all day or 09:00-17:00"),
    ],
)
def test_doubtful_hours_are_refused(typed, complaint):
    with pytest.raises(RidgelatchError, match=complaint):
        parse_hours(typed)


@given(st.sets(st.integers(0, 7 * DAY), min_size=2, max_size=16))
def test_stored_hours_read_back_the_same(edges):
    edges = sorted(edges)
    hours = tuple(zip(edges[::2], edges[1::2], strict=False))
    assert (parse_hours(format_hours(hours)) or ((0, 7 * DAY),)) == hours


@given(st.integers(0, DAY - 1), st.integers(1, DAY))
def test_the_released_spelling_keeps_its_windows(start, length):
    end = min(start + length, DAY)
    stored = f"Tue {start // 60:02}:{start % 60:02}-{end // 60:02}:{end % 60:02}"
    assert parse_hours(stored) == ((DAY + start, DAY + end),)


@given(st.integers(0, 23), st.integers(1, 11), st.sampled_from(["", ":00", ":30"]))
def test_hours_on_a_dial_are_taken_only_as_a_morning_that_ends_at_noon(start, length, minutes):
    first, last = ((hour - 1) % 12 + 1 for hour in (start, start + length))
    try:
        ((opens, closes),) = parse_hours(f"Mon {first}{minutes}-{last}{minutes}")
    except RidgelatchError as error:
        assert " or " in str(error)
    else:
        assert opens >= 7 * 60 and closes // 60 == 12 or (first, last) == (10, 11) and minutes


@given(
    st.lists(st.sampled_from("mon sun daily - , ; : 0 9 12 24 30 am pm noon midnight".split() + [" "])).map(
        "".join
    )
    | st.text()
)
def test_any_text_gives_sound_windows_or_a_refusal(text):
    try:
        hours = parse_hours(text)
    except RidgelatchError:
        return
    edges = [edge for window in hours or [(0, 7 * DAY)] for edge in window]
    assert hours != () and edges == sorted(set(edges)) and 0 <= edges[0] and edges[-1] <= 7 * DAY
