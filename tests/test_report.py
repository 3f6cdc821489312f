"""The pages, as a reader uses them in Chromium."""

import re
import shutil

import pytest
from helpers import ROWS, TAGGED, lexicon_victim, quick_attack, tagger
from playwright.sync_api import sync_playwright

import semdom
from semdom.metrics.statistics import rate_of
from semdom.report.publish import publish
from semdom.runs.marks import read_marks, unmarked_rows

HOSTILE = "A good film </script><script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PHONE = {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Opens a run's report or another page. No script may fail, and nothing else may be loaded."""
    context, faults = chromium.new_context(), []

    def opened(page_or_run):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.goto((page_or_run.folder.report if isinstance(page_or_run, semdom.Run) else page_or_run).as_uri())
        return page

    yield opened
    context.close()
    assert not faults


def cards(page):
    return page.locator("#examples li").all_inner_texts()


def republished(run, **facts):
    publish(run.folder, run.summary | facts)
    return semdom.Run(run.path)


def test_the_first_screen_answers_in_plain_words(visit):
    page = visit(quick_attack())
    assert page.inner_text("h1") == "Small edits fool this model on 75% of the rows that it gets right."
    assert "3 of 4 rows" in page.inner_text(".lead") and "30 to 95%" in page.inner_text(".lead")
    page.select_option("[name=show]", "all")
    words = page.inner_text("main").replace("(--recipe)", "").replace("(--budget)", "").replace("table_recipe", "")
    assert not re.search(r"(?i)\b(victim|recipe|pp|asr|budget|failures?|queries)\b|`", words)
    assert "semdom augment" in words and "82% → 38%" in " ".join(words.split())


def test_a_hugging_face_model_is_sent_to_harden(visit):
    run = quick_attack()
    models, settings = {"victim": {"source": "my model"}}, run.summary["settings"] | {"victim": "my model"}
    assert (
        "semdom harden --victim 'my model' --data"
        in visit(republished(run, models=models, settings=settings)).content()
    )


def test_a_run_that_tested_nothing_is_not_called_robust(visit):
    page = visit(quick_attack(victim=lambda texts: [{"positive": 0.7, "negative": 0.3}] * len(texts)))
    assert "cannot tell" in page.inner_text("h1") and "never changed" in page.inner_text("main")


def test_users_text_stays_text(visit):
    run = quick_attack([*ROWS, {"text": HOSTILE, "label": "positive"}])
    page = visit(run)
    assert page.title().startswith("semdom") and not page.locator("img").count()
    assert "<img src=x" in "".join(cards(page)) and "<img" not in run._repr_html_() and "&lt;img" in run._repr_html_()


def test_no_confidence_is_shown_for_a_model_that_gives_only_labels(visit):
    victim = lambda texts: ["positive" if "film" in text else "negative" for text in texts]  # noqa: E731
    shown = cards(
        visit(
            quick_attack(
                ROWS[:1] + [{"text": "No.", "label": "negative"}], None, victim, recipe="semdom", edits="typos"
            )
        )
    )
    assert shown and not any("%" in card for card in shown)


def test_search_is_by_whole_words_and_is_one_tab_away(visit):
    page = visit(quick_attack([f"A good {word} film {number}" for number, word in enumerate(["old", "bold"] * 15)]))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.type("FILM 2")
    assert len(cards(page)) == 1
    for query, found in (("old", 15), ("bol*", 15), ("positive", 0), ("(", 0)):
        page.fill("[name=q]", query)
        assert len(cards(page)) == found
    assert "whole words" in page.inner_text("#empty")


def test_a_filter_has_a_link_and_survives_back_and_reload(visit):
    page = visit(quick_attack())
    page.click("#classes >> text=negative")
    assert page.url.endswith("#label=negative") and len(cards(page)) == 1
    page.select_option("[name=label]", "positive")
    page.reload()
    assert len(cards(page)) == 2 and page.input_value("[name=label]") == "positive"
    page.go_back()
    assert len(cards(page)) == 1
    page.click("#confusions >> text=positive → negative")
    assert page.inner_text("#count") == "2 findings in 2 rows"


def test_examples_come_most_natural_first(visit):
    run = quick_attack()
    run.folder.rewrite(
        lambda row: row | {"findings": [each | {"naturalness": row["id"] / 9} for each in row["findings"]]}
    )
    assert [re.search(r"row\s(\d)", card)[1] for card in cards(visit(republished(run)))] == ["2", "1", "0"]


def test_a_rule_opens_the_rows_that_it_broke(visit):
    rule = {"kind": "surface", "old": "film", "new": "flim", "place": "anywhere", "text": "'film' written 'flim'"}
    page = visit(republished(quick_attack(), rules=[rule | rate_of(2, 8) | {"broken": [0, 2]}]))
    assert re.search(r"2 of 8\s+25% 7 to 59%", page.inner_text("#rules"))
    page.click("#rules a")
    assert page.locator("#examples mark").all_inner_texts() == ["film", "film"]


@pytest.mark.parametrize(
    "audit, said",
    [
        ({"judge": "a judge", "shares_search_check": True, "passed": 2, "rejected": 1, "unjudged": 0}, "not a second"),
        ({"judges": {"label": "a judge"}}, "50% of rows break"),
    ],
)
def test_an_audited_page_says_so_and_opens_on_what_passed(visit, audit, said):
    def audited(row):
        verdict = {"sound": row["id"] != 2, "reason": "the label changed", "score": None}
        return row | {"findings": [finding | {"audit": verdict} for finding in row["findings"]]}

    run = quick_attack()
    run.folder.rewrite(audited)
    page = visit(republished(run, audit=audit))
    assert "Audited by a judge" in page.inner_text(".audit") and said in page.inner_text(".audit")
    assert len(cards(page)) == 2
    page.select_option("[name=show]", "rejected")
    assert "the label changed" in "".join(cards(page))


def test_marks_are_saved_to_a_file_that_python_reads(visit):
    run = quick_attack(["😀 A good\nfilm.", "Such good acting."])
    page = visit(run)
    page.locator("#examples >> text=Not a bug").first.click()
    page.reload()
    assert "The rest break 1 of 2 rows" in page.inner_text("#marked")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(run.path / "marks.json")
    assert [row["status"] for row in unmarked_rows(run.folder, read_marks(None, run.folder))] == ["failed", "success"]
    later = visit(quick_attack(["Also good.", "😀 A good\nfilm."]))
    later.set_input_files("#marks-file", run.path / "marks.json")
    later.wait_for_selector("#examples .marked >> text=😀")


def test_a_pair_is_named_and_a_long_text_is_folded_around_its_edit(visit):
    filler = "Nothing happens for a while. " * 20
    page = visit(
        quick_attack(
            [{"question": "How was it?", "answer": f"{filler}It is good. {filler}"}],
            text_columns="question,answer",
            budget=300,
        )
    )
    (card,) = cards(page)
    assert "Question:" in card and "Answer:" in card and "fine" in card and len(card) < 500
    page.locator("#examples .text button").first.click()
    assert len(cards(page)[0]) > 2 * len(filler)


def test_with_several_labels_the_page_names_those_lost(visit):
    page = visit(quick_attack(TAGGED, victim=tagger("good"), threshold=0.5))
    (card,) = cards(page)
    assert "lost praise" in card and "labelled cinema, praise" in card and "%" not in card
    assert "loses praise" in page.inner_text("#confusions") and "cinema" in page.inner_text("#classes")


def test_150_classes_fit_a_phone(visit):
    names = [f"a_class_with_a_rather_long_name_{number}" for number in range(150)]

    def victim(texts):
        found = [int(re.search(r"\d+", text)[0]) - ("good" not in text) for text in texts]
        return [dict.fromkeys(names, 0.001) | {names[number]: 0.851} for number in found]

    page = visit(quick_attack([{"text": f"A good film {n}", "label": names[n]} for n in range(150)], None, victim))
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator("#examples .text").first.bounding_box()["width"] > 300
    assert page.locator("#classes").bounding_box()["height"] < PHONE["height"]
    page.click("#classes button")
    assert page.locator("#classes tbody tr:visible").count() == 150


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_faint_text_has_enough_contrast(visit, scheme):
    def luminance(colour):
        channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
        linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    page = visit(quick_attack())
    page.emulate_media(color_scheme=scheme)
    for text, part, ground in (("[name=q]", "::placeholder", "[name=q]"), (".panel .quiet", None, ".panel")):
        ink = page.locator(text).first.evaluate("(node, part) => getComputedStyle(node, part).color", part)
        paper = page.locator(ground).first.evaluate("node => getComputedStyle(node).backgroundColor")
        low, high = sorted(map(luminance, (ink, paper)))
        assert high / low >= 4.5


def test_many_rows_are_paged(visit):
    page = visit(quick_attack([f"a good film, number {number}" for number in range(1000)]))
    assert len(cards(page)) == 20 and page.inner_text("#count") == "1,000 findings in 1,000 rows"
    page.click("#more")
    assert len(cards(page)) == 120


def test_a_comparison_answers_in_words_and_lists_the_rows(visit, tmp_path):
    rows = [f"A good film, number {number}" for number in range(12)]
    mended = lambda texts: lexicon_victim([re.sub("fine|decent", "good", text) for text in texts])  # noqa: E731
    runs = [quick_attack(rows, tmp_path / name, victim) for name, victim in (("old", mended), ("new", lexicon_victim))]
    semdom.compare(*runs, out=tmp_path / "both.html")
    page = visit(tmp_path / "both.html")
    assert page.inner_text("h1") == "new is worse than old: less accurate under attack."
    assert "old (the baseline)" in page.locator(".legend").first.inner_text() and page.locator("polyline").count() == 2
    page.click("text=Show all 12")
    assert page.inner_text("#count") == "12 findings in 12 rows" and page.inner_text("#only") == "Newly broken in new"
