"""Simulations that other programs can reach are served on pseudo-terminals."""

import os

from host.errors import RidgelatchError


def require_terminals(what: str) -> None:
    if not hasattr(os, "openpty"):
        raise RidgelatchError(f"{what} needs Linux or macOS: on Windows, use WSL, or try `ridgelatch demo`.")
