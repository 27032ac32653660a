"""Tables in SQLite and PostgreSQL as inputs, and results written back under a job id. See `docs/databases.md`."""

from samewise.extras import importing

with importing("database"):
    from samewise.database.api import Database
    from samewise.database.job import Job

__all__ = ["Database", "Job"]
