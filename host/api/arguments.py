"""Holds a script's arguments to their annotations. Unchecked, the text "no" would count as true."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints, is_typeddict

from host.database.use_case import use_case
from host.errors import BadInput

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# To Python, True is a number and a moment is a date.
IMPOSTORS = {int: bool, float: bool, date: datetime}


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A wrong type raises `BadInput`. Text will do for a path, and any collection for a list.

    It also tells the record of changes which use case is at work.
    """
    title = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        given, kinds = inspect.signature(function).bind(*args, **kwargs), get_type_hints(function)
        for name, value in given.arguments.items():
            given.arguments[name] = _as(kinds[name], value, name)
        outer = use_case.set(use_case.get() or title)
        try:
            return function(*given.args, **given.kwargs)
        finally:
            use_case.reset(outer)

    return call


def _as(kind: Any, value: Any, name: str) -> Any:
    outer, inner = dict if is_typeddict(kind) else get_origin(kind) or kind, get_args(kind)
    if outer in (Union, UnionType):
        if value is None and NoneType in inner:
            return None
        *others, last = (each for each in inner if each is not NoneType)
        for each in others:
            with suppress(BadInput):
                return _as(each, value, name)
        return _as(last, value, name)
    if outer in (Iterable, Sequence, list, tuple):
        if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
            items = [_as(inner[0], item, f"each of {name}") for item in value]
            return items if outer is list else tuple(items)
        outer = list
    elif outer is Path and isinstance(value, str | os.PathLike):
        if value == "":  # which would be the current folder
            raise BadInput(f"{name} is empty: give a path.")
        return Path(value)
    elif isinstance(value, int | float if outer is float else outer):
        if hasattr(outer, "_fields"):
            fields = get_type_hints(outer).items()
            return outer(*(_as(each, getattr(value, field), f"{name}.{field}") for field, each in fields))
        if not isinstance(value, IMPOSTORS.get(outer, ())):
            return value
    raise BadInput(f"Give {name} as {outer.__name__}, not as {type(value).__name__}.")
