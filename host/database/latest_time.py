"""The latest time that a site knows to have passed, to judge the clock by when a door has lost its own."""

from host.database.connection import Database


class SiteClock:
    """Call whatever writes inside `Site.record()`."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @property
    def lived_through(self) -> int:
        """0 if nothing is known."""
        row = self.database.execute(
            "SELECT max(lived_through, coalesce(max(moment), 0)) FROM site_clock LEFT JOIN ("
            " SELECT max(enrolled_at) AS moment FROM fingers UNION SELECT max(removed_at) FROM people"
            " UNION SELECT max(sort_time) FROM events) ON moment > disowned_until"
        ).fetchone()
        return int(row[0])

    def witness(self, moment: int) -> None:
        self.database.execute("UPDATE site_clock SET lived_through = max(lived_through, ?)", [moment])

    def confirm(self, now: int) -> None:
        """The owner vouches for `now`, so whatever bears a later date was dated by a wrong clock."""
        self.database.execute(
            "UPDATE site_clock SET disowned_until = max(disowned_until, ?), lived_through = ?",
            (self.lived_through, now),
        )
