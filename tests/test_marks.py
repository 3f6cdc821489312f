import json

import pytest
from helpers import quick_attack

from semdom import SemdomError
from semdom.runs.marks import read_marks, unmarked_rows, without_marked

FINE = {"not_a_bug": [{"original": ["A good film."], "adversarial": ["A fine film."]}]}


def test_a_mark_follows_the_texts_into_a_later_run(tmp_path):
    first, later = quick_attack(), quick_attack(["A bad film.", "A good film."])
    assert not read_marks(None, first.folder)
    (first.path / "marks.json").write_text(json.dumps(FINE))
    _, marked = rows = list(unmarked_rows(later.folder, read_marks(None, first.folder)))
    assert [row["status"] for row in rows] == ["success", "failed"]
    assert (marked["adversarial"], marked["edits"], marked["prediction"]) == (["A good film."], [], "positive")


def test_the_next_finding_leads_when_the_first_is_marked():
    row = next(quick_attack().rows())
    row["findings"].append(row["findings"][0] | {"adversarial": ["A godo film."], "confidence": 0.2})
    left = without_marked(row, frozenset({(("A good film.",), ("A fine film.",))}))
    assert (left["status"], left["adversarial"], left["confidence_after"]) == ("success", ["A godo film."], 0.2)


@pytest.mark.parametrize("content", ["[]", "{}", '{"not_a_bug": [{"original": [[]], "adversarial": ["a"]}]}', "{"])
def test_another_file_is_not_taken_for_marks(tmp_path, content):
    with pytest.raises(SemdomError, match="no marks file"):
        read_marks(tmp_path / "marks.json")
    (tmp_path / "marks.json").write_text(content)
    with pytest.raises(SemdomError, match="not a marks file|not valid JSON"):
        read_marks(tmp_path / "marks.json")
