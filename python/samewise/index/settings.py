"""What an index remembers besides its records: its profile, and how its caller's records are read."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace

from samewise import _core
from samewise.matching.columns import Columns, is_attribute
from samewise.matching.inputs import DATES, Input
from samewise.matching.matcher import Matcher, birth_date_order
from samewise.matching.profile import Profile, compiled


@dataclass(frozen=True)
class Reading:
    """It grows with the records, so that a search is read as the tables before it were.

    Attributes:
        columns: The columns that were mapped by the caller, or left out.
        custom: The custom attributes that any record has had, which are therefore compared.
        day_first: The order of the birth dates in the first table that showed one.
    """

    id_column: str | None = None
    columns: dict[str, str | None] = field(default_factory=dict)
    custom: list[str] = field(default_factory=list)
    day_first: bool | None = None
    infers_dates: bool = True

    @classmethod
    def first(cls, matcher: Matcher) -> "Reading":
        return cls(infers_dates=matcher._infers_dates)

    def after_record(self, attributes: Iterable[str]) -> "Reading":
        return replace(self, custom=sorted({*self.custom, *(it for it in attributes if it.startswith("custom"))}))

    def after_table(self, table: Input, given: Columns) -> "Reading":
        unused = dict.fromkeys(name for name in table.frame.readable_names if not is_attribute(name, table.party))
        return replace(
            self.after_record(table.columns.values()),
            id_column=self.id_column or table.id_column,
            columns={**unused, **self.columns, **given},
            day_first=birth_date_order([table]) if self.day_first is None else self.day_first,
        )


class Settings:
    """The file's settings, as of one transaction."""

    def __init__(self, matcher: Matcher, reading: Reading) -> None:
        self.matcher = matcher
        self.reading = reading
        self.kernel: _core.Matcher = matcher._for(reading.custom, reading.day_first)
        self.day_first: bool = json.loads(self.kernel.profile_json())["reading"]["day_first"]

    def stored_record(self, cells: list[tuple[str, str]]) -> str:
        """Day-first dates are spelled out, so that an export can be read without knowing that."""
        return _core.stored_record(cells, self.day_first or None)

    def stored_table(self, table: Input, threads: int | None) -> list[str]:
        """As `stored_record`, for each row. A column that shows an order of its own keeps it."""
        if self.day_first:
            dates = dict.fromkeys((name for name, it in table.columns.items() if it in DATES), True)
            table = replace(table, day_first=dates | table.day_first)
        return list(_core.stored_records(table.cells(), table.rows, threads).to_pylist())

    def save(self, connection: sqlite3.Connection) -> None:
        save_setting(connection, "reading", json.dumps(asdict(self.reading)))


def save_first_settings(connection: sqlite3.Connection, profile: Profile, reading: Reading) -> None:
    save_setting(connection, "keys_version", _core.KEYS_VERSION)
    save_setting(connection, "reading", json.dumps(asdict(reading)))
    save_setting(connection, "switched_off", json.dumps(sorted(profile._switched_off)))
    save_setting(connection, "profile", profile._matcher.profile_json())


def save_setting(connection: sqlite3.Connection, name: str, value: str) -> None:
    connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, value])


def setting(connection: sqlite3.Connection, name: str) -> str:
    return str(connection.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()[0])


def stored_matcher(connection: sqlite3.Connection) -> Matcher:
    profile = compiled(setting(connection, "profile"), frozenset(json.loads(setting(connection, "switched_off"))))
    matcher = Matcher(profile=profile)
    matcher._infers_dates = json.loads(setting(connection, "reading"))["infers_dates"]
    return matcher
