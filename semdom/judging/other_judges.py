"""Judges that took no part in the search: a chat server, or a user's function."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from semdom.errors import SemdomError
from semdom.judging.edit_judge import Item
from semdom.runs.records import Verdict
from semdom.task import label_text
from semdom.text.edits import apply_edits
from semdom.urls import public_url

TOKEN_VARIABLE = "SEMDOM_JUDGE_TOKEN"
_QUESTIONS = {"same_label": "label changed", "same_message": "meaning changed", "plausible": "unnatural"}
_SCHEMA = {
    "type": "object",
    "properties": dict.fromkeys(_QUESTIONS, {"type": "boolean"}),
    "required": list(_QUESTIONS),
    "additionalProperties": False,
}
_PROMPT = """\
A text was edited, and a classifier changed its answer. Judge only what the edit did.

{item}

same_label: would a careful reader still give the edited text the true label?
same_message: does it say the same thing, as strongly? Another style is fine.
plausible: could a person have written it? Ordinary typos and informal style are fine; broken grammar is not.
Answer as JSON with these three keys, each true or false. When in doubt, answer false."""
# Of a long text, the characters that are shown on each side of its edits.
_CONTEXT = 600


def _around_edits(item: Item) -> tuple[list[str], list[str]]:
    before, after = [], []
    for field, text in enumerate(item.original):
        edits = [edit for edit in item.edits if edit.field == field]
        start, end = (edits[0].start, edits[-1].end) if edits else (0, _CONTEXT)
        span = max(0, start - _CONTEXT), min(len(text), end + _CONTEXT)
        before.append(apply_edits(text, [], *span))
        after.append(apply_edits(text, edits, *span))
    return before, after


class ChatJudge:
    """`names` gives numbered classes the names that the chat model is shown."""

    shares_search_check = False

    def __init__(self, url: str, model: str | None, names: Mapping[str, str]) -> None:
        from semdom.victims.http.chat import Chat

        self.chat, self.names = Chat(url, model, token_variable=TOKEN_VARIABLE), names
        self.name = " at ".join(filter(None, [model, public_url(url)]))

    def _prompt(self, item: Item) -> str:
        label = label_text(
            [self.names.get(name, name) for name in ([item.label] if isinstance(item.label, str) else item.label)]
        )
        shown = {"true_label": label} | dict(zip(("original", "edited"), _around_edits(item), strict=True))
        return _PROMPT.format(item=json.dumps(shown, ensure_ascii=False, indent=1))

    def __call__(self, items: Sequence[Item]) -> list[Verdict]:
        verdicts: list[Verdict] = []
        for reply in self.chat.complete(list(map(self._prompt, items)), max_tokens=60, json_schema=_SCHEMA):
            answers = dict(re.findall(r'"(\w+)"\s*:\s*(true|false)', reply.lower()))
            faults = [fault for question, fault in _QUESTIONS.items() if answers.get(question) == "false"]
            if faults or answers.keys() >= _QUESTIONS.keys():
                verdicts.append({"sound": not faults, "reason": ", ".join(faults) or "sound", "score": None})
            else:
                verdicts.append({"sound": None, "reason": "cannot judge: the server gave no verdict", "score": None})
        return verdicts


class FunctionJudge:
    """The function takes a list of items, and gives each True, False, a probability, or None."""

    shares_search_check = False

    def __init__(self, function: Callable[[list[Item]], Sequence[Any]]) -> None:
        self.function, self.name = function, getattr(function, "__name__", type(function).__name__)

    def __call__(self, items: Sequence[Item]) -> list[Verdict]:
        answers = list(self.function(list(items)))
        if len(answers) != len(items):
            raise SemdomError(f"The judge must give one answer for each item; for {len(items)} it gave {len(answers)}.")
        return [
            {"sound": None, "reason": "cannot judge", "score": None}
            if answer is None
            else {
                "sound": bool(answer > 0.5),
                "reason": "sound" if answer > 0.5 else "rejected",
                "score": float(answer),
            }
            for answer in answers
        ]
