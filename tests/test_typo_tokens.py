import pytest
import torch
import transformers

from semdom.api.editing import editor_for
from semdom.attacks.settings import AttackSettings
from semdom.data.examples import load_examples
from semdom.datamodules.likely_typos import likely_typos
from semdom.models.bilstm import load_tokenizer, new_bilstm
from semdom.models.typo_tokens import TypoTokens


def chosen(rows, tokenizer, count, **settings):
    examples = load_examples([{"text": text, "label": label} for text, label in rows])
    editor = editor_for(AttackSettings(**{"edits": "typos"} | settings), examples)
    return likely_typos(examples.rows, editor, count, TypoTokens(tokenizer))


def knowing(words):
    return transformers.BertTokenizer(vocab={word: n for n, word in enumerate(["[UNK]", "a", *words.split()])})


@pytest.mark.parametrize("name", ["bert", "roberta", "bilstm"])
def test_a_saved_model_reads_the_typo_as_the_word_and_all_else_as_before(tiny, name, tmp_path):
    kind = transformers.AutoModelForSequenceClassification
    if name == "bilstm":
        model, tokenizer = new_bilstm(["the story is a dull one"] * 2, None)
    else:
        model, tokenizer = kind.from_pretrained(tiny[name]), transformers.AutoTokenizer.from_pretrained(tiny[name])

    def scores(text):
        return model.eval()(**tokenizer(text, return_tensors="pt")).logits

    texts = ["the story is dull.", "a sotrytelling one"]
    before, tokens = list(map(scores, texts)), TypoTokens(tokenizer)
    assert tokens.can_be_added() and not torch.equal(scores("the sotry is dulll."), before[0])
    tokens.add(model, {"sotry": "story", "dulll": "dull"})
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model, tokenizer = kind.from_pretrained(tmp_path), load_tokenizer(tmp_path, model.config)
    torch.testing.assert_close(list(map(scores, [*texts, "the sotry is dulll."])), [*before, before[0]])


def test_the_words_that_tell_the_class_come_first():
    rows = [("the story is terrible", "bad"), ("the story is excellent", "good")] * 20
    typos = chosen(rows, knowing("the story is terrible excellent"), 10)
    assert len(typos) == 10 and set(typos.values()) == {"terrible", "excellent"} and typos["terible"] == "terrible"
    assert not chosen(rows, knowing("terrible"), 10, edits="surface")


def test_a_word_of_the_data_or_of_several_tokens_is_left_alone():
    rows = [("a terrible story", "bad"), ("an excellent story", "good"), ("Terible is a town", "good")]
    typos = chosen(rows, knowing("terrible excel ##lent"), 1000)
    assert set(typos.values()) == {"terrible"} and "terible" not in typos


def test_a_typo_that_loses_its_accent_takes_no_other_words_place():
    tokens = TypoTokens(knowing("camara camera"))
    assert tokens.token_of("cámara") and tokens.is_new("camaar") and not tokens.is_new("cámera")
