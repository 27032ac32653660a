"""Fixtures and Hypothesis settings for the whole suite.

Property tests are seeded, so a run always tries the same cases. For a long run, raise the number of examples from
its default of 100: `SAMEWISE_EXAMPLES=5000 pytest`.
"""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    max_examples=int(os.environ.get("SAMEWISE_EXAMPLES", "100")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the repository that holds the specification and the reference's own vectors."""
    path = Path(__file__).resolve().parents[2] / "shared"
    if not (path / "spec").is_dir():
        pytest.skip("needs ../shared, which holds files that are not distributed with samewise")
    return path
