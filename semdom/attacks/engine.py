"""The one scheduler: it keeps many rows in flight, pools their requests by model, and counts queries.

A search is a generator over one row. It yields a `Query` or a `Request` and is sent the answers.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from semdom.errors import VictimUnavailable, first_line
from semdom.task import Answer, Fields

Model = Callable[[Sequence[Any]], Sequence[Any]]


class Query(NamedTuple):
    """Inputs for the victim. Only as many are answered as the budget allows; a repeat is free."""

    items: Sequence[Fields]
    # Ask a repeat anew, and pay for it.
    again: bool = False


class Request(NamedTuple):
    """Hashable items for a helper model, which answers each."""

    model: Model
    items: Sequence[Any]


type Step[T] = Generator[Query | Request, Sequence[Any], T]


@dataclass
class Ledger:
    """What one row has asked the victim. Only the engine writes to it."""

    budget: int
    answers: dict[Fields, Answer] = field(default_factory=dict)
    repeats: int = 0

    @property
    def spent(self) -> int:
        return len(self.answers) + self.repeats

    @property
    def left(self) -> int:
        return self.budget - self.spent


@dataclass
class Job:
    search: Step[Any]
    ledger: Ledger
    subject: Any = None
    result: Any = None
    error: str | None = None
    items: Sequence[Any] = ()
    unanswered: Sequence[Fields] = ()
    again: bool = False


class Engine:
    def __init__(self, victim: Model, rows_in_flight: int) -> None:
        self.victim, self.rows_in_flight = victim, rows_in_flight
        self._waiting: dict[Model, list[Job]] = defaultdict(list)
        self._finished: list[Job] = []

    def run(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """Yield each job when its search returns, asks past its budget, or makes the victim raise."""
        jobs = iter(jobs)
        while True:
            room = self.rows_in_flight - sum(map(len, self._waiting.values()))
            for job in islice(jobs, room):
                self._advance(job, None)
            if not self._waiting and not self._finished:
                return
            if self._waiting:
                # The others' queues grow meanwhile, which keeps every batch large.
                model = max(self._waiting, key=lambda model: len(self._waiting[model]))
                batch = self._waiting.pop(model)
                if model is self.victim:
                    self._ask_victim(batch)
                else:
                    self._ask_helper(model, batch)
            yield from self._finished
            self._finished = []

    def _advance(self, job: Job, answers: Any) -> None:
        while True:
            try:
                request = job.search.send(answers)
            except StopIteration as stop:
                job.result = stop.value
                break
            job.items = request.items
            if not job.items:
                answers = []
            elif isinstance(request, Request):
                return self._waiting[request.model].append(job)
            else:
                job.again = request.again
                new = [item for item in dict.fromkeys(job.items) if job.again or item not in job.ledger.answers]
                job.unanswered = new[: job.ledger.left]
                if job.unanswered:
                    return self._waiting[self.victim].append(job)
                if job.again or not (answers := self._known_answers(job)):
                    job.search.close()
                    break
        return self._finished.append(job)

    @staticmethod
    def _known_answers(job: Job) -> list[Answer]:
        answers = []
        for item in job.items:
            if item not in job.ledger.answers:
                break
            answers.append(job.ledger.answers[item])
        return answers

    def _ask_helper(self, model: Model, jobs: list[Job]) -> None:
        items = list(dict.fromkeys(item for job in jobs for item in job.items))
        answers = dict(zip(items, model(items), strict=True))
        for job in jobs:
            self._advance(job, [answers[item] for item in job.items])

    def _ask_victim(self, jobs: list[Job]) -> None:
        try:
            answers = iter(self.victim([item for job in jobs for item in job.unanswered]))
        except VictimUnavailable:
            raise
        except Exception as error:
            if len(jobs) == 1:
                jobs[0].error = first_line(error)
                self._finished.append(jobs[0])
                return
        else:
            for job in jobs:
                mine = list(islice(answers, len(job.unanswered)))
                if job.again:
                    job.ledger.repeats += len(mine)
                else:
                    job.ledger.answers.update(zip(job.unanswered, mine, strict=True))
                self._advance(job, mine if job.again else self._known_answers(job))
            return
        # Halving finds the row that the victim chokes on, and spares those batched with it.
        self._ask_victim(jobs[: len(jobs) // 2])
        self._ask_victim(jobs[len(jobs) // 2 :])
