"""The shapes of replies, for the OpenAPI document. Replies are not passed through them, which would halve the rate."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from samewise import Finding


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class Standardized(BaseModel):
    records: list[dict[str, Any]]
    findings: list[Finding]
    notes: list[str]


class Keys(BaseModel):
    keyvalues: list[str]
    keypriorities: list[int]


class Match(BaseModel):
    """Each comparison also gives its result, score, category and evidence, as in `nameresult`."""

    model_config = ConfigDict(extra="allow")

    id: Any
    matchscore: int
    weight: float
    decision: Literal["match", "review"]
    reason: str | None
    rulename: str


class Matches(BaseModel):
    matches: list[Match]


class Moved(BaseModel):
    id: Any
    earlier_cluster_id: str
    cluster_id: str


class Added(Matches):
    id: Any
    cluster_id: str
    merged: list[str]
    moved: list[Moved]


class Stored(BaseModel):
    record: dict[str, Any]


class Removed(BaseModel):
    removed: Literal[True]
    moved: list[Moved]


class Fault(BaseModel):
    code: str
    field: str | None
    message: str


class Refused(BaseModel):
    error: Fault


class Duplicate(Refused):
    matches: list[Match] = []
