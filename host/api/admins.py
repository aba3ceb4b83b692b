"""The accounts that may log in to the page, and their roles and passwords."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from host.api.arguments import checked
from host.database.admins import Admin as Admin
from host.database.site import Site
from host.errors import BadInput, Conflict
from host.model.names import lookup, tidy_name
from host.model.roles import Role, role_named

if TYPE_CHECKING:
    from argon2 import PasswordHasher

SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 256
FEWEST_DISTINCT_LETTERS = 5


@checked
def everyone(site: Site) -> list[Admin]:
    return site.admins.all()


@checked
def find(site: Site, name: str) -> Admin | None:
    return site.admins.find(name)


@checked
def add(site: Site, name: str, password: str, role: str | None = None) -> Admin:
    """Unless a `role` is given, the first admin is an owner and any other a viewer."""
    name, chosen = tidy_name(name), None if role is None else role_named(role)
    if "(" in name:  # which marks the authors of changes that are no admins
        raise BadInput("An admin's name cannot hold a bracket: leave it out.")
    hashed = _hashed(name, password)
    with site.record():
        if known := site.admins.find(name):
            raise Conflict(f'There is already an admin called "{known.name}": choose another name.')
        site.admins.add(name, chosen or (Role.VIEWER if site.admins.all() else Role.OWNER), hashed)
        return site.admins.get(name)


@checked
def set_role(site: Site, name: str, role: str) -> Admin:
    with site.record():
        admin, chosen = site.admins.get(name), role_named(role)
        if chosen != Role.OWNER:
            _keep_an_owner(site, admin)
        site.admins.set_role(admin, chosen)
        return site.admins.get(name)


@checked
def set_password(site: Site, name: str, password: str) -> Admin:
    """This ends their sessions."""
    hashed = _hashed(name, password)
    with site.record():
        site.admins.set_password(site.admins.get(name), hashed)
        return site.admins.get(name)


@checked
def remove(site: Site, name: str, leaving_none: bool = True) -> Admin:
    """This ends their sessions. The last owner can go only as the last admin, and if `leaving_none`."""
    with site.record():
        admin = site.admins.get(name)
        if len(site.admins.all()) > 1 or not leaving_none:
            _keep_an_owner(site, admin)
        site.admins.remove(admin)
        return admin


@checked
def verify(site: Site, name: str, password: str) -> Admin | None:
    """The admin, if that is their password. An unknown name takes as long as a wrong password."""
    from argon2.exceptions import VerifyMismatchError

    with site.snapshot():
        admin = site.admins.find(name)
        hashed = admin and site.admins.password_hash(admin)
    if not hashed:
        _hasher().hash(_normal(password))
        return None
    try:
        _hasher().verify(hashed, _normal(password))
    except VerifyMismatchError:
        return None
    return admin


@checked
def check_password(name: str, password: str) -> None:
    """Raises what `add` or `set_password` would say of it."""
    password = password.strip()
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise BadInput(
            f"The password is too {'short' if len(password) < SHORTEST_PASSWORD else 'long'}:"
            f" use {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters."
        )
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in password):
        raise BadInput(
            "The password holds a character that cannot be typed on the page: give one line of text."
        )
    if len(set(password)) < FEWEST_DISTINCT_LETTERS or lookup(password) in (lookup(name), "ridgelatch"):
        raise BadInput("The password is too easy to guess: use a few unrelated words.")


def _keep_an_owner(site: Site, leaving: Admin) -> None:
    if [admin for admin in site.admins.all() if admin.role == Role.OWNER] == [leaving]:
        raise Conflict(f"{leaving.name} is the only owner: make somebody else an owner first.")


def _hashed(name: str, password: str) -> str:
    check_password(name, password)
    return _hasher().hash(_normal(password))


def _normal(password: str) -> bytes:
    """Keyboards differ in how they compose accents, and a phone or `echo` may add a space."""
    return unicodedata.normalize("NFKC", password.strip()).encode(errors="replace")


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher

    return PasswordHasher()  # Argon2id with 64 MiB and three passes, from RFC 9106
