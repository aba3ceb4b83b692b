"""What the keeper does for the site itself, on a thread of its own since it can take a while."""

import threading
import time
from collections.abc import Callable

from host.database import daily
from host.database.site import Site
from host.errors import RidgelatchError
from host.fleet.keeping.tender import log

EVERY_S = {"scrub": 0, "expiry": 3600, "backup": 60}  # how often each is looked at
RETRY_S = 600


class Chores:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.problems: dict[str, str] = {}  # by chore
        self._due: dict[str, float] = {}
        self._thread: threading.Thread | None = None
        self._backups: daily.DailyBackups | None = None

    def start_due(self) -> None:
        if self._thread and self._thread.is_alive():
            return
        site = self.site
        if (backups := daily.arrangement(site)) != self._backups:
            self._backups, self._due["backup"] = backups, 0
            self.problems.pop("backup", None)
        for name, chore, is_wanted in (
            ("scrub", site.database.scrub, bool(site.database.unscrubbed)),
            ("expiry", site.expire_events, True),
            ("backup", self._back_up, bool(backups)),
        ):
            if is_wanted and time.monotonic() >= self._due.get(name, 0):
                self._thread = threading.Thread(target=self._do, args=(name, chore), daemon=True)
                self._thread.start()
                return

    def finish(self) -> None:
        if self._thread:
            self._thread.join()
        self._do("scrub", self.site.database.scrub)

    def _do(self, name: str, chore: Callable[[], object]) -> None:
        self._due[name] = time.monotonic() + RETRY_S
        try:
            chore()
        except Exception as error:
            log.error("%s", error, exc_info=not isinstance(error, RidgelatchError | OSError))
            self.problems[name] = str(error)
        else:
            self._due[name] = time.monotonic() + EVERY_S[name]
            self.problems.pop(name, None)

    def _back_up(self) -> None:
        if file := daily.back_up(self.site):
            log.info("Saved a backup to %s.", file)
