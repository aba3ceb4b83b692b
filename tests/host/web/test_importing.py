"""The import page."""

import re
from io import BytesIO

import pytest
import xlsxwriter
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from host.api import credentials, importing, people
from host.model.access import AccessWords
from tests.support.office import fields, problems, words

ROWS = [["name", "groups", "suspended"], ["Ada", "Basic", "yes"], ["Zoë", "Basic", "no"]]


def csv(rows):
    return "".join(",".join(row) + "\n" for row in rows).encode()


def xlsx(*sheets):
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def ods(rows):
    book, table = OpenDocumentSpreadsheet(), Table(name="People")
    for row in rows:
        table.addElement(line := TableRow())
        for text in row:
            line.addElement(cell := TableCell(valuetype="string"))
            cell.addElement(P(text=text))
    book.spreadsheet.addElement(table)
    book.write(file := BytesIO())
    return file.getvalue()


def upload(staff, content):
    return staff.post("/import", file=(BytesIO(content), "club.csv"))


def confirm(staff, preview, **changes):
    return staff.submit(
        "/import", preview, preview=re.search(r'name="preview" value="(.*?)"', preview.text)[1], **changes
    )


@pytest.mark.parametrize("saved_as", [csv, xlsx, ods])
def test_the_preview_says_who_gains_and_loses_and_changes_nothing(service, staff, saved_as):
    people.add(service.site, "Ada", AccessWords(groups="Basic"))
    preview = upload(staff, saved_as(ROWS))
    assert re.search(
        "Gaining access: 1 person.*Zoë.*Losing access: 1 person.*Ada Suspended: yes", words(preview)
    )
    assert service.owner.names() == ["Ada"]
    assert "Imported 2 changes" in words(confirm(staff, preview))
    assert [each.access.suspended for each in people.everyone(service.site)] == [True, False]


def test_only_what_was_previewed_is_imported(service, staff):
    people.add(service.site, "Zoë", AccessWords(groups="Basic"))
    preview = upload(staff, csv(ROWS))
    people.set_access(service.site, "Zoë", AccessWords(suspended=True))
    preview = confirm(staff, preview)
    assert "has changed since" in words(preview) and "Still suspended" in words(preview)
    preview = confirm(staff, preview, resume="yes")
    assert "not those of that preview" in words(preview) and service.owner.names() == ["Zoë"]
    confirm(staff, preview)
    assert not people.get(service.site, "Zoë").access.suspended


def test_each_of_the_commands_questions_is_asked_in_the_pages_words(service, staff):
    people.add(service.site, "Ada Byron", member_id="1")
    credentials.new_pin(service.site, "1")
    people.remove(service.site, people.add(service.site, "Zoë").name)
    sheet = "id,name,Valid through,Status\n1,Ada King,01/02/2040,a\n2,Zoë,01/02/2040,b\n"
    page = upload(staff, sheet.encode("cp1252"))
    for question, answers in (
        ('"club.csv" is not utf-8 text', {"encoding": "cp1252"}),
        ("Say which under Columns", {"column-3": "Valid through=expires", "column-4": "Status=ignored"}),
        ("choose the order of dates", {"date_order": "dmy"}),
        ("Zoë is a new person", {"new": "Zoë"}),
        ("Ada King is the same person", {"renamed": "Ada King"}),
    ):
        assert question in words(page) and "--" not in words(page) and 'name="preview"' not in page.text
        assert not fields(page).keys() & answers.keys() & {"new", "renamed"}
        page = staff.submit("/import", page, **answers)
    confirm(staff, page)
    saved = [(each.name, str(each.access.expires)) for each in people.everyone(service.site)]
    assert saved == [("Ada King", "2040-02-01"), ("Zoë", "2040-02-01")]
    assert {each.heading for each in importing.remembered_columns(service.site)} == {
        "Valid through",
        "Status",
    }


def test_a_workbooks_sheet_is_chosen(staff):
    page = upload(staff, xlsx(ROWS, ROWS[:2]))
    assert "under Sheet" in words(page)
    assert "Import 1 change" in words(staff.submit("/import", page, sheet="Sheet2"))


def test_a_file_that_is_no_sheet_is_refused(staff):
    assert "not empty" in problems(upload(staff, b""))["file"]
    assert '"club.csv" is damaged' in words(upload(staff, b"PK\3\4 and no more"))
    assert "larger than" in words(upload(staff, bytes(10_000_001)))
    assert upload(staff, bytes(15_000_000)).status_code == 413


def test_the_preview_warns_of_an_old_sheet(service, staff):
    sheet = csv([["name", "groups"], ["Ada", "Basic"]])
    confirm(staff, upload(staff, sheet))
    people.set_access(service.site, "Ada", AccessWords(groups="none"))
    assert "not an old one: Ada." in words(preview := upload(staff, sheet))
    confirm(staff, preview)
    assert people.get(service.site, "Ada").access.groups == ("Basic",)
