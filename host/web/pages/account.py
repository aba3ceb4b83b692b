"""Logging in and out, and an admin's own password."""

import math
import re
import threading

from flask import Blueprint, current_app, g, redirect, render_template, request, session, url_for

from host.api import admins
from host.api.admins import Admin
from host.errors import BadInput
from host.model.names import lookup
from host.model.roles import Role
from host.web.gate import Gate
from host.web.views import Page, about, admin, attempt, done, needs, posted, site, typed_twice

blueprint = Blueprint("account", __name__)

LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")
LONGEST_NAME = 200

_hashing = threading.Semaphore(2)  # each takes 64 MiB


@blueprint.route("/login", methods=["GET", "POST"])
@needs(None)
def login() -> Page:
    if request.method == "POST":
        with attempt():
            _begin(_verified(posted("name"), posted("password"), "The name or the password is wrong."))
    if g.admin:
        onward = request.args.get("next", "")
        return redirect(onward if LOCAL_PATH.fullmatch(onward) else url_for("overview.index"), 303)
    return render_template("login.html", has_admins=bool(admins.everyone(site()))), g.get("status", 200)


@blueprint.post("/logout")
@needs(Role.VIEWER)
def logout() -> Page:
    _end()
    return done("You are logged out.", url_for(".login"))


@blueprint.route("/account", methods=["GET", "POST"])
@needs(Role.VIEWER)
def index() -> Page:
    if request.method == "POST":
        with attempt("password"):
            password = typed_twice("password")
            with about("current"):
                _verified(admin().name, posted("current"), "That is not your present password.")
            _begin(admins.set_password(site(), admin().name, password))
            return done(
                "Your password is changed, and you are logged out everywhere else.", url_for(".index")
            )
    return render_template("account.html", shortest=admins.SHORTEST_PASSWORD), g.get("status", 200)


def _verified(name: str, password: str, refusal: str) -> Admin:
    name = name[:LONGEST_NAME]
    known = admins.find(site(), name)
    # A reset from the command line changes the stamp, and so ends the wait.
    who = known.stamp if known else f"called {lookup(name)}", request.remote_addr or ""
    if wait_s := _gate().guesses.wait_s(*who):
        g.status = 429
        wait = f"{wait_s} seconds" if wait_s < 100 else f"{math.ceil(wait_s / 60)} minutes"
        raise BadInput(f"Too many wrong passwords: try again in {'a moment' if wait_s == 1 else wait}.")
    with _hashing:
        if not (found := admins.verify(site(), name, password)):
            raise BadInput(refusal)
    _gate().guesses.forgive(*who)
    return found


def _begin(who: Admin) -> None:
    _end()
    session["token"], g.admin = _gate().sessions.begin(who), who


def _end() -> None:
    _gate().sessions.end(session.get("token", ""))
    session.clear()


def _gate() -> Gate:
    gate: Gate = current_app.extensions["gate"]
    return gate
