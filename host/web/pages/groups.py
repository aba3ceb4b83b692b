"""Groups, and the doors and hours that each gives its members."""

from hashlib import sha256

from flask import Blueprint, render_template, request, url_for

from host.api import directory, groups
from host.errors import BadInput, Conflict, NotFound
from host.model.grants import Grant, Group
from host.model.roles import Role
from host.web.filters import counted
from host.web.pages.delays import narrowed
from host.web.pages.grants import grant_fields, posted_grant
from host.web.views import Page, attempt, confirmation, done, is_confirmed, needs, posted, site

blueprint = Blueprint("groups", __name__, url_prefix="/groups")


@blueprint.get("")
@needs(Role.VIEWER)
def index() -> Page:
    return render_template("groups.html", groups=groups.listed(site()))


@blueprint.post("/add")
@needs(Role.STAFF)
def add() -> Page:
    with attempt("name"):
        name = groups.add(site(), posted("name")).name
        return done(f"Added {name}. Now choose what it opens.", url_for(".grant", name=name))
    return index()


@blueprint.route("/edit", methods=["GET", "POST"])
@needs(Role.STAFF)
def edit() -> Page:
    group = _chosen()
    if request.method == "POST":
        with attempt("name"):
            name = groups.rename(site(), group.name, posted("name")).name
            return done(f"{group.name} is now {name}.", url_for(".edit", name=name))
    return render_template("group.html", group=group, grants=_by_stamp(group), members=_size(group))


@blueprint.route("/grant", methods=["GET", "POST"])
@needs(Role.STAFF)
def grant() -> Page:
    group = _chosen()
    old = _chosen_grant(group) if "grant" in request.args else None
    if request.method == "POST":
        with attempt():
            groups.exchange(site(), group.name, old, _posted())
            return narrowed(f"Saved the doors and hours of {group.name}.", url_for(".edit", name=group.name))
    return render_template("group_grant.html", group=group, grant=grant_fields(old), members=_size(group))


@blueprint.route("/revoke", methods=["GET", "POST"])
@needs(Role.STAFF)
def revoke() -> Page:
    group = _chosen()
    old, back = _chosen_grant(group), url_for(".edit", name=group.name)
    if not is_confirmed():
        effects = [
            str(old),
            f"The group has {counted(_size(group), 'member')}. They keep their other grants.",
        ]
        return confirmation(f"Take this grant from {group.name}?", effects, "Remove grant", back)
    groups.exchange(site(), group.name, old, None)
    return narrowed(f"Removed a grant of {group.name}.", back)


@blueprint.route("/remove", methods=["GET", "POST"])
@needs(Role.STAFF)
def remove() -> Page:
    group = _chosen()
    if not is_confirmed():
        effects = [f"It has {counted(_size(group), 'member')}. They stay, and keep only their other grants."]
        back = url_for(".edit", name=group.name)
        return confirmation(f"Remove the group {group.name}?", effects, "Remove group", back)
    doorless = groups.remove(site(), group.name, force=True).doorless
    left = f" That leaves {counted(len(doorless), 'person', 'people')} with no door." * bool(doorless)
    return narrowed(f"Removed {group.name}.{left}", url_for(".index"))


def _posted() -> Grant:
    new = posted_grant()
    if new.doors == ():
        raise BadInput("Choose which doors.")
    return new


def _chosen() -> Group:
    if group := groups.by_name(site()).get(request.args.get("name", "")):
        return group
    raise NotFound("There is no such group: somebody may have renamed or removed it. Nothing was changed.")


def _by_stamp(group: Group) -> dict[str, Grant]:
    """A page names a grant by its content, since its place in the list may pass to another."""
    return {sha256(repr(each).encode()).hexdigest()[:16]: each for each in group.grants}


def _chosen_grant(group: Group) -> Grant:
    if found := _by_stamp(group).get(request.args.get("grant", "")):
        return found
    raise Conflict(f"Somebody else has changed {group.name} meanwhile, so nothing was saved: open it again.")


def _size(group: Group) -> int:
    return directory.search(site(), group=group.name, size=1).total
