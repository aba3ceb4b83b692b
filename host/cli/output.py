"""What every command prints with. Results go to standard output; progress and advice to standard error."""

import json
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

# Controls and line separators, and the marks that reorder text on a screen.
UNPRINTABLE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
REORDERING = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters are shown as escapes."""
    if text.isprintable():
        return text
    return "".join(ascii(letter)[1:-1] if _steers(letter) else letter for letter in text)


def _steers(letter: str) -> bool:
    return (
        unicodedata.category(letter) in UNPRINTABLE_CATEGORIES
        or unicodedata.bidirectional(letter) in REORDERING
    )


def say(line: str = "") -> None:
    """One line of a result."""
    click.echo(printable(line))


def note(line: str) -> None:
    """One line of advice, kept out of the result."""
    click.echo(printable(line), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def print_csv(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """UTF-8 with the mark that Excel needs to see it, and no cell that a spreadsheet would run."""
    import csv
    import io

    from host.sheets.spreadsheet import inert

    text = io.StringIO()
    cells = ([inert(_unmarked(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text).writerows([headings, *cells])
    click.echo(text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"), nl=False)


def _unmarked(text: str) -> str:
    """A name is the same name without its reordering marks, but not with escapes in their place."""
    if text.isprintable():
        return text
    return printable("".join(each for each in text if unicodedata.bidirectional(each) not in REORDERING))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Plain aligned columns, which stay quick with thousands of rows and are easy to grep."""
    lines = [[printable(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(_columns, column)) for column in zip(*lines, strict=True)]
    padded = (
        "  ".join(cell + " " * (width - _columns(cell)) for cell, width in zip(line, widths, strict=True))
        for line in lines
    )
    click.echo("\n".join(line.rstrip() for line in padded))


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A bar on a terminal, nothing elsewhere. Yields `advance(steps=1, total=None)`."""
    if not sys.stderr.isatty():
        yield lambda steps=1, total=None: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bars:
        task = bars.add_task(escape(printable(label)), total=total)
        yield lambda steps=1, total=None: bars.update(task, advance=steps, total=total)
