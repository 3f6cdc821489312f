"""The records of results.jsonl and summary.json. They are plain dicts, and docs/runs.md explains each key."""

from typing import Any, Literal, NotRequired, TypedDict

Status = Literal["success", "failed", "skipped", "error"]
# A class, or a list of them where an input can have several.
StoredLabel = str | list[str]
Interval = tuple[float, float]

# The kinds of a finding, besides those that users add. MIXED has edits of several kinds.
TYPOS, SURFACE, FRAMING, WORDING, MIXED = "typos", "surface", "framing", "wording", "mixed"
ALREADY_WRONG = "the victim is already wrong"
LABEL_IS_TARGET = "the label is the target"


class StoredEdit(TypedDict):
    field: int
    start: int
    end: int
    old: str
    new: str


class Verdict(TypedDict):
    # None where the audit cannot judge.
    sound: bool | None
    reason: str
    score: float | None


class Attempt(TypedDict):
    edits: list[StoredEdit]
    prediction: StoredLabel | None
    confidence: float | None


class Finding(Attempt):
    kind: str
    adversarial: list[str]
    # The search's estimate that a reader would accept the edits; None if the recipe makes none.
    naturalness: float | None
    # The row's queries when it was found.
    queries: int
    lost: NotRequired[list[str]]
    gained: NotRequired[list[str]]
    audit: NotRequired[Verdict]


class Effort(TypedDict):
    """What one row's search did with one kind of edit."""

    attempts: int
    # Whether one edit drawn at random broke the row; None if none was drawn.
    random: bool | None


class Result(TypedDict):
    id: int
    status: Status
    reason: str
    label: StoredLabel | None
    labelled: bool
    prediction: StoredLabel | None
    original_prediction: StoredLabel | None
    original: list[str]
    adversarial: list[str]
    edits: list[StoredEdit]
    # The most natural first; `adversarial`, `edits` and `prediction` repeat that one.
    findings: list[Finding]
    # Of a row that held, the edited text that came closest.
    closest: Attempt | None
    kinds: dict[str, Effort]
    queries: int
    # The queries that were edited texts, and the answers that named no class.
    attempts: int
    off_list: int
    words: int
    confidence_before: float | None
    confidence_after: float | None
    answers_varied: bool
    audit: NotRequired[Verdict]
    quality: NotRequired[dict[str, float]]


class Rate(TypedDict):
    hits: int
    rows: int
    rate: float | None
    interval: Interval | None


class KindRates(Rate):
    """Attacked rows with a finding of one kind."""

    # The rows on which the kind had anything to try.
    tried: int
    random: Rate


class Metrics(TypedDict):
    rows: int
    attacked: int
    success: int
    failed: int
    skipped: int
    error: int
    unlabelled: int
    off_list: int
    clean_accuracy: float | None
    asr: float | None
    asr_interval: Interval | None
    mean_queries: float | None
    mean_queries_on_success: float | None
    pp: float | None
    by_kind: dict[str, KindRates]
    sound_rate: NotRequired[float | None]
    sound_rate_interval: NotRequired[Interval | None]


class Rule(Rate):
    """One change, tried on every row that it applies to."""

    kind: str
    old: str
    new: str
    place: Literal["anywhere", "start", "end"]
    # The rule in words, as in: 'top up' written 'topup'
    text: str
    # The ids of the rows that it was tried on, and of those that it broke.
    tried: list[int]
    broken: list[int]


class Summary(TypedDict, total=False):
    format_version: int
    settings: dict[str, Any]
    # The fields of semdom.task.Task.
    task: dict[str, Any]
    columns: list[str]
    language: str
    # The fields of semdom.victims.checks.Checks.
    checks: dict[str, Any]
    # Why a kind of edit was left out, by kind.
    kinds_not_tried: dict[str, str]
    versions: dict[str, str]
    models: dict[str, dict[str, Any]]
    seconds: float | None
    profile: dict[str, dict[str, float]]
    metrics: Metrics
    reasons: dict[str, int]
    notes: list[str]
    # A low rate would not mean a robust victim.
    inconclusive: bool
    rules: list[Rule]
    rule_queries: int
    audit: dict[str, Any]
    quality: dict[str, Any]


def is_attacked(row: Result) -> bool:
    """Skipped rows were never attacked, and an error is no evidence either way."""
    return row["status"] in ("success", "failed")


def is_success(row: Result) -> bool:
    return row["status"] == "success"


def passed_audit(finding: Finding) -> bool:
    return "audit" in finding and finding["audit"]["sound"] is True


def is_sound(row: Result) -> bool:
    return any(map(passed_audit, row["findings"]))
