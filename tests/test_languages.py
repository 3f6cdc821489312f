"""Languages other than English. Every sentence here is model-written."""

from functools import cache

import pytest
import regex
from helpers import table_recipe

import semdom
from semdom.attacks.inputs import read_language
from semdom.data.examples import Example
from semdom.edits.class_terms import ClassTerms
from semdom.edits.kinds import load_sources
from semdom.errors import SemdomError
from semdom.text.document import Document
from semdom.text.language import FOLDER, load_language

KINDS = ["typos", "surface", "framing"]
SORTS = ["request", "question", "personal", "statement", "pair"]
TEXTS = {
    "en": ["The film is wonderful and I can't wait to see it again.", "We had a lovely evening with our friends."],
    "de": ["Der Film ist wirklich schön und ich würde ihn gern noch einmal sehen.", "Wir hatten einen schönen Abend."],
    "es": ["La película es muy bonita y mañana quiero verla otra vez.", "Pasamos una tarde estupenda con los amigos."],
    "fr": ["Le film est très beau et je voudrais le revoir demain.", "Nous avons passé une belle soirée entre amis."],
    "it": ["Il film è davvero bello e domani voglio rivederlo.", "Abbiamo passato una bella serata con gli amici."],
    "pt": ["O filme é muito bonito e amanhã quero ver outra vez.", "Passamos uma noite ótima com os nossos amigos."],
    "nl": ["De film is echt mooi en ik wil hem morgen nog eens zien.", "We hadden een fijne avond met onze vrienden."],
}
WITHOUT_A_FILE = {
    "ru": ["Этот фильм очень красивый, и я хочу посмотреть его снова.", "Мы провели прекрасный вечер с друзьями."],
    "pl": ["Ten film jest bardzo piękny i chcę go zobaczyć jeszcze raz.", "Spędziliśmy miły wieczór z przyjaciółmi."],
}
SWAHILI = [
    "Filamu hii inapendeza sana na ninataka kuitazama tena kesho.",
    "Tulikuwa na jioni nzuri pamoja na marafiki.",
]
FILES = sorted(path.stem for path in FOLDER.glob("*.toml"))


@cache
def sources(code):
    language = load_language(code)
    return {source.kind: source for source in load_sources(KINDS, language, ClassTerms([], language)).sources}


def edited(code, kind, text):
    document = Document([text])
    return {document.render([change])[0] for change in sources(code)[kind].propose([document])[0]}


def attack(texts, out, **settings):
    """Against a victim that any edit fools."""

    def victim(inputs):
        return [{"a": 0.9, "b": 0.1} if text in texts else {"a": 0.1, "b": 0.9} for text in inputs]

    return semdom.attack(victim, [{"text": text, "label": "a"} for text in texts], out, progress=False, **settings)


def kinds_found(run):
    return {finding["kind"] for row in run.rows() for finding in row["findings"]}


@pytest.mark.parametrize("code", FILES)
def test_every_file_yields_each_kind(code):
    for kind in KINDS:
        assert edited(code, kind, TEXTS[code][0]) - {TEXTS[code][0]}, kind


@pytest.mark.parametrize("code", FILES)
def test_every_file_is_well_formed(code):
    language = load_language(code)
    forms = [form for group in language.surface["same"] for form in group]
    assert forms == [form.lower() for form in forms]
    assert len(forms) == len(set(forms))
    for pattern, new in language.surface["rewrites"]:
        assert max(map(int, regex.findall(r"\\(\d)", new)), default=0) <= regex.compile(pattern).groups, pattern
    assert all(language.framing[sort]["openers"] for sort in SORTS)
    assert set("".join(language.keyboard)) >= set("abcdefghijklmnopqrstuvwxyz")


@pytest.mark.parametrize("code", FILES)
def test_the_language_is_told_from_the_texts(code):
    rows = [Example(number, (text,), None) for number, text in enumerate(TEXTS[code])]
    assert read_language(None, rows).code == code


@pytest.mark.parametrize(
    ("code", "key", "near", "far"),
    [("de", "t", "z", "y"), ("de", "l", "ö", "ä"), ("fr", "e", "z", "w"), ("es", "l", "ñ", "m"), ("pt", "l", "ç", "m")],
)
def test_neighbouring_keys_are_those_of_the_national_keyboard(code, key, near, far):
    keys = load_language(code).neighbouring_keys[key]
    assert near in keys and far not in keys


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("de", "Die Größe passt", "Die Groesse passt"),
        ("de", "Ich habe keine Zeit", "Ich hab keine Zeit"),
        ("de", "Ein Tisch für 4 Personen", "Ein Tisch für vier Personen"),
        ("es", "Está lejos", "Esta lejos"),
        ("es", "Llega mañana", "Llega manana"),
        ("es", "Lo digo porque importa", "Lo digo xq importa"),
        ("fr", "Je ne sais pas", "Je sais pas"),
        ("fr", "Ce n'est pas cher", "C'est pas cher"),
        ("fr", "Merci beaucoup", "Merci bcp"),
        ("it", "La città è bella", "La città e' bella"),
        ("it", "Arrivo tra due ore", "Arrivo tra 2 ore"),
        ("pt", "Você não veio", "Vc não veio"),
        ("pt", "Vou para o centro", "Vou pro centro"),
        ("nl", "Waar is mijn pas", "Waar is m'n pas"),
        ("nl", "Kun je helpen", "Kan je helpen"),
    ],
)
def test_surface_habits(code, text, expected):
    assert expected in edited(code, "surface", text)


@pytest.mark.parametrize(
    ("code", "text", "wrong"),
    [
        ("de", "Wir kommen am 2. Mai", "zwei"),
        ("de", "Gib acht auf ein Kind", r"\d"),
        ("es", "Feliz año y buena campaña", r"\bano\b|campana"),
        ("es", "Son treinta y dos euros", r"\d"),
        ("fr", "Un vélo neuf pour lui", r"\d"),
        ("fr", "Je ne veux plus de pain", "Je veux plus"),
        ("it", "Tu sei una stella", r"\d"),
        ("pt", "Chega em 2 semanas", "dois"),
        ("nl", "Ik kan je helpen", "kun"),
    ],
)
def test_habits_that_would_give_another_word_are_left_out(code, text, wrong):
    assert not [each for each in edited(code, "surface", text) if regex.search(wrong, each)]


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("de", "Wo ist meine Karte?", "Guten Tag, wo ist meine Karte?"),
        ("de", "Sie haben das falsch gebucht.", "Übrigens, Sie haben das falsch gebucht."),
        ("es", "¿Dónde está la estación?", "Una pregunta: ¿dónde está la estación?"),
        ("es", "Qué bonito es este lugar", "Bueno, qué bonito es este lugar"),
        ("fr", "Le train part à midi.", "Au fait, le train part à midi."),
        ("it", "Come posso cambiare il PIN", "Come posso cambiare il PIN? Grazie."),
        ("pt", "Por favor, cancele o pedido.", "Por favor, cancele o pedido. Agradeço desde já."),
        ("nl", "Ik ben te laat.", "Trouwens, ik ben te laat."),
    ],
)
def test_framing_suits_the_sort_of_text(code, text, expected):
    assert expected in edited(code, "framing", text)


def test_a_german_file_is_attacked_in_german(tmp_path):
    run = attack(TEXTS["de"], tmp_path / "run", edits=",".join(KINDS))
    assert run.summary["language"] == "de"
    assert kinds_found(run) == set(KINDS)
    for row, text in zip(run.rows(), TEXTS["de"], strict=True):
        for finding in row["findings"]:
            assert finding["adversarial"][0] in edited("de", finding["kind"], text)


def test_a_language_that_the_texts_contradict_is_refused(tmp_path):
    with pytest.raises(SemdomError, match=r"German, not English.*--language de"):
        attack(TEXTS["de"], tmp_path / "run", language="en")


def test_a_greedy_recipe_is_refused_outside_english(tmp_path):
    with pytest.raises(SemdomError, match="knows only English"):
        attack(TEXTS["de"], tmp_path / "run", recipe=table_recipe)


@pytest.mark.parametrize("code", WITHOUT_A_FILE)
def test_a_language_without_a_file_gets_typos_and_surface(code, tmp_path):
    run = attack(WITHOUT_A_FILE[code], tmp_path / "run")
    assert run.summary["language"] == code
    assert kinds_found(run) == {"typos", "surface"}
    assert "framing" in run.summary["kinds_not_tried"]
    assert any("'framing' were not tried" in note for note in run.summary["notes"])


def test_a_language_without_a_word_list_gets_typos_and_surface(tmp_path):
    assert kinds_found(attack(SWAHILI, tmp_path / "run", language="sw")) == {"typos", "surface"}


def test_asking_for_a_kind_that_the_language_lacks_is_refused(tmp_path):
    with pytest.raises(SemdomError, match="'framing' cannot be tried"):
        attack(WITHOUT_A_FILE["pl"], tmp_path / "run", edits="framing")


def test_a_language_without_spaces_is_refused(tmp_path):
    with pytest.raises(SemdomError, match="without spaces"):
        attack(["这部电影非常好看，我想再看一遍。", "我们和朋友度过了一个愉快的晚上。"], tmp_path / "run")


def test_a_file_of_ones_own_adds_a_language(tmp_path):
    path = tmp_path / "pl.toml"
    path.write_text('name = "Polish"\n[framing.statement]\nopeners = ["Krótko mówiąc,"]\n', encoding="utf-8")
    run = attack(WITHOUT_A_FILE["pl"][:1], tmp_path / "run", language=path, edits="framing")
    found = [finding["adversarial"][0] for row in run.rows() for finding in row["findings"]]
    assert found == ["Krótko mówiąc, ten film jest bardzo piękny i chcę go zobaczyć jeszcze raz."]
