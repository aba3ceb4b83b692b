"""Days on which weekly hours do not hold."""

from flask import Blueprint, render_template, request, url_for

from host.api import holidays
from host.model.dates import parse_date, parse_days
from host.model.names import tidy_name
from host.model.roles import Role
from host.web.filters import day
from host.web.pages.delays import narrowed
from host.web.views import Page, about, attempt, confirmation, is_confirmed, needs, posted, site

blueprint = Blueprint("holidays", __name__, url_prefix="/holidays")


@blueprint.get("")
@needs(Role.VIEWER)
def index() -> Page:
    return render_template("holidays.html", holidays=holidays.listed(site()))


@blueprint.post("/add")
@needs(Role.STAFF)
def add() -> Page:
    with attempt("last" if posted("last") else "first"):
        with about("first"):
            first = parse_date(posted("first"))
        with about("name"):
            name = tidy_name(posted("name")) if posted("name").strip() else None
        days = f"{first}..{posted('last') or first}"
        holidays.add(site(), days, name)
        return narrowed(f"Added the holiday {_in_words(days)}.", url_for(".index"))
    return index()


@blueprint.route("/remove", methods=["GET", "POST"])
@needs(Role.STAFF)
def remove() -> Page:
    days = request.args.get("days", "")
    if not is_confirmed():
        effects = ["Everybody's weekly hours then hold as on any other day."]
        return confirmation(
            f"Remove the holiday {_in_words(days)}?", effects, "Remove holiday", url_for(".index")
        )
    holidays.remove(site(), days)
    return narrowed(f"Removed the holiday {_in_words(days)}.", url_for(".index"))


def _in_words(days: str) -> str:
    first, *others = parse_days(days)
    return f"from {day(first)} to {day(others[-1])}" if others else f"on {day(first)}"
