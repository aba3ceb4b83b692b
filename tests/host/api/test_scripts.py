"""What a script can rely on."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from host.api import enrolling, people
from host.api.site import configure, create, open_site
from host.errors import BadInput, Conflict, NotFound, Unconfirmed
from host.model.access import AccessWords
from host.model.people import NewFinger

PAGE = Path(__file__).parents[3] / "docs" / "api.md"


def test_the_documented_example_prints_what_the_page_says(tmp_path):
    script, printed = re.findall(r"```\w+\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (printed, "")


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda site: people.set_access(site, "p0", AccessWords(hours="")), BadInput),
        (lambda site: people.set_access(site, "p0", AccessWords(doors="cellar")), NotFound),
        (lambda site: people.set_access(site, "p0", AccessWords(doors="none"), duress="toe"), NotFound),
        (lambda site: people.remove(site, "p0", label=""), NotFound),
        (lambda site: configure(site, one_in=2), BadInput),
        (lambda site: create(site.folder), Conflict),
    ],
)
def test_a_refusal_has_a_kind_and_changes_nothing(owner, call, kind):
    owner.populate(1)
    before = owner.roster.read_bytes()
    with open_site(owner.folder) as site, pytest.raises(kind):
        call(site)
    assert owner.roster.read_bytes() == before


@pytest.mark.parametrize("finger", [NewFinger("p0 Smith"), NewFinger("p0", label="thumb")])
def test_an_unconfirmed_enrolment_names_the_argument_that_confirms_it(owner, finger):
    owner.populate(1)
    with open_site(owner.folder) as site:
        with pytest.raises(Unconfirmed) as refusal:
            enrolling.check(site, finger)
        assert enrolling.check(site, finger._replace(**{refusal.value.argument: True})).name == finger.name
