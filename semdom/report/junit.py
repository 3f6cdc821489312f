"""A gate's checks, and their form as JUnit XML."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from semdom.ownership import writing
from semdom.report.text import plain

JUNIT = "a JUnit report"
# JUnit's names. An error is a check that too little was tested to decide.
Outcome = Literal["passed", "failure", "error", "skipped"]


class Check(NamedTuple):
    name: str
    outcome: Outcome
    message: str
    examples: Sequence[str] = ()


def write_junit(path: Path, suite_name: str, checks: Sequence[Check]) -> None:
    counts = Counter(check.outcome for check in checks)
    totals = {"tests": len(checks), "failures": counts["failure"], "errors": counts["error"]}
    attributes = {name: str(total) for name, total in (totals | {"skipped": counts["skipped"]}).items()}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", attributes, name=suite_name)
    for check in checks:
        case = ElementTree.SubElement(suite, "testcase", classname=suite_name, name=plain(check.name))
        if check.outcome == "passed":
            body = ElementTree.SubElement(case, "system-out")
        else:
            body = ElementTree.SubElement(case, check.outcome, message=plain(check.message))
        body.text = "\n".join(map(plain, [check.message, *check.examples]))
    ElementTree.indent(root)
    with writing(path, JUNIT) as partial:
        ElementTree.ElementTree(root).write(partial, encoding="utf-8", xml_declaration=True)
