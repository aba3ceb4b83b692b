"""What every command prints with. Results go to standard output; progress and advice to standard error."""

import codecs
import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import click

# Controls and line separators, and the marks that reorder text on a screen.
UNPRINTABLE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
REORDERING = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
MOST_NAMES_SHOWN = 10
ROWS_AT_ONCE = 2000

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
    click.echo(json.dumps(value, indent=2, default=str))


def print_json_rows(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """What `print_json` gives for a list of flat objects, without holding them all."""
    encode = json.JSONEncoder(separators=(",\n    ", ": ")).encode
    before = "["
    for row in rows:
        members = encode(dict(zip(headings, row, strict=True)))[1:-1]
        sys.stdout.write(f"{before}\n  {{\n    {members}\n  }}")
        before = ","
    click.echo("[]" if before == "[" else "\n]")


def print_csv(headings: Sequence[str], rows: Iterable[Sequence[object]], texts: Iterable[str]) -> None:
    """UTF-8, with the mark that Excel needs to see it if any of the rows' `texts` is not ASCII."""
    import csv

    from host.model.cells import inert

    encoding = "utf-8" if all(_unmarked(text).isascii() for text in texts) else "utf-8-sig"
    writer = csv.writer(codecs.getwriter(encoding)(sys.stdout.buffer))
    writer.writerow(headings)
    for row in rows:
        writer.writerow([inert(_unmarked(cell)) if isinstance(cell, str) else cell for cell in row])
    sys.stdout.flush()


def _unmarked(text: str) -> str:
    """A name is the same name without its reordering marks, but not with escapes in their place."""
    if text.isprintable():
        return text
    return printable("".join(each for each in text if unicodedata.bidirectional(each) not in REORDERING))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Plain aligned columns, which stay quick with thousands of rows and are easy to grep."""
    _print_aligned([headings, *rows], [0] * len(headings))


def print_long_table(headings: Sequence[str], rows: Iterator[Sequence[object]]) -> None:
    """Without holding all the rows, so a column may widen on the way."""
    widths = _print_aligned([headings, *islice(rows, ROWS_AT_ONCE)], [0] * len(headings))
    while more := list(islice(rows, ROWS_AT_ONCE)):
        widths = _print_aligned(more, widths)


def _print_aligned(rows: Sequence[Sequence[object]], least: list[int]) -> list[int]:
    lines = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(width, *map(_columns, column)) for width, *column in zip(least, *lines, strict=True)]
    padded = (
        "  ".join(cell + " " * (width - _columns(cell)) for cell, width in zip(line, widths, strict=True))
        for line in lines
    )
    click.echo("\n".join(line.rstrip() for line in padded))
    return widths


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def new_alarms(number: int) -> str:
    return counted(number, "new alarm or gap", "new alarms or gaps")


def some_of(names: list[str]) -> str:
    more = len(names) - MOST_NAMES_SHOWN
    return ", ".join(names[:MOST_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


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
