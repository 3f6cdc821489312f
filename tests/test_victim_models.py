"""Hugging Face families, pipelines and other libraries' classifiers give semdom the answers that they give anyone."""

import json
import shutil

import pytest
import torch
import transformers
from toy import FILMS, attack, relabelled

import semdom
from semdom.data.examples import Example
from semdom.models.batching import BatchedModel, tokenize
from semdom.models.bilstm import new_bilstm
from semdom.models.checkpoints import describe_model
from semdom.models.entailment import Entailment
from semdom.models.proposer import Proposer
from semdom.text.words import Slot
from semdom.victims.loading import load_victim
from semdom.victims.meeting import meet

TEXTS = ["a good film", "the story is long and dull", "the end", "it is bad", "the acting is great and the story funny"]
INPUTS = [(text,) for text in TEXTS]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
XLNET = {"d_model": 32, "n_layer": 1, "n_head": 2, "d_inner": 32, "initializer_range": 0.3}
CLASSIFIER = transformers.AutoModelForSequenceClassification


@pytest.fixture
def saved(tiny, tmp_path):
    """Saves a random model of a family with BERT's tokenizer, and returns the folder."""

    def save(family, kind=CLASSIFIER, sizes=SIZES, **config):
        torch.manual_seed(0)
        tokenizer = transformers.AutoTokenizer.from_pretrained(tiny["bert"])
        tokenizer.model_input_names = ["input_ids", "attention_mask"]
        config = transformers.AutoConfig.for_model(family, vocab_size=len(tokenizer), **sizes, **config)
        kind.from_config(config).save_pretrained(tmp_path / family)
        tokenizer.save_pretrained(tmp_path / family)
        return str(tmp_path / family)

    return save


def met(source):
    victim = load_victim(source)
    meeting = meet(victim, [Example(number, fields, None) for number, fields in enumerate(INPUTS)], {})
    return victim, meeting


def pipeline_of(folder, **options):
    return transformers.pipeline("text-classification", folder, device="cpu", **options)


def scores_of(pipeline, **options):
    replies = [pipeline([text], top_k=None, **options)[0] for text in TEXTS]
    scores = [{entry["label"].lower().removeprefix("label_"): entry["score"] for entry in reply} for reply in replies]
    return [pytest.approx(row, abs=1e-4) for row in scores]


def scores(victim):
    return [answer.scores for answer in victim(INPUTS)]


@pytest.mark.parametrize(
    ("family", "config", "can_pad"),
    [
        ("gpt2", {"pad_token_id": None}, False),
        ("gpt2", {"pad_token_id": 4}, True),
        ("convbert", {"embedding_size": 32, "intermediate_size": 32}, False),
        ("xlnet", {"sizes": XLNET}, False),
        ("bert", {"intermediate_size": 32}, True),
    ],
)
def test_padding_is_used_only_where_it_changes_nothing(saved, family, config, can_pad):
    folder = saved(family, **config)
    victim, _ = met(folder)
    victim.runner.width_step, victim.runner.slack = 8, 0.25  # as on a GPU
    assert scores(victim) == scores_of(pipeline_of(folder))
    assert victim.runner.can_pad == can_pad


@pytest.mark.parametrize(
    ("options", "by_own_call"),
    [
        ({"max_length": 4, "truncation": True}, False),
        ({"function_to_apply": "sigmoid"}, False),
        ({"add_special_tokens": False}, True),
    ],
)
def test_a_pipeline_keeps_its_options(tiny, options, by_own_call):
    pipeline = pipeline_of(tiny["sentiment"], **options)
    victim, meeting = met(pipeline)
    assert scores(victim) == scores_of(pipeline) != scores_of(pipeline_of(tiny["sentiment"]))
    assert meeting.checks.by_own_call == by_own_call and meeting.checks.texts <= 32


def test_a_pipeline_that_disagrees_with_its_model_is_asked_itself(tiny):
    pipeline = pipeline_of(tiny["sentiment"])
    preprocess = pipeline.preprocess
    pipeline.preprocess = lambda text, **options: preprocess(f"the film is {text}", **options)
    victim, meeting = met(pipeline)
    assert meeting.checks.by_own_call and scores(victim) == scores_of(pipeline)


def test_a_subclass_of_the_pipeline_is_called_as_it_is(tiny):
    class Prefixed(transformers.TextClassificationPipeline):
        def preprocess(self, text, **options):
            return super().preprocess(f"the film is {text}", **options)

    pipeline = pipeline_of(tiny["sentiment"], pipeline_class=Prefixed)
    assert scores(met(pipeline)[0]) == scores_of(pipeline)


@pytest.mark.parametrize("as_pipeline", [False, True])
def test_a_multi_label_config_gives_independent_scores(saved, as_pipeline):
    folder = saved("bert", intermediate_size=32, num_labels=3, problem_type="multi_label_classification")
    victim, meeting = met(pipeline_of(folder) if as_pipeline else folder)
    assert meeting.task.kind == "multi" and scores(victim) == scores_of(pipeline_of(folder))


@pytest.mark.parametrize("as_pipeline", [False, True])
def test_a_model_with_one_logit(saved, as_pipeline):
    folder = saved("bert", intermediate_size=32, id2label={0: "toxic"})
    victim, meeting = met(pipeline_of(folder) if as_pipeline else folder)
    assert meeting.task.classes == ["not toxic", "toxic"]
    assert [{"toxic": row["toxic"]} for row in scores(victim)] == scores_of(pipeline_of(folder))


def test_a_regression_model_is_refused(saved):
    with pytest.raises(semdom.SemdomError, match="regression"):
        load_victim(saved("bert", intermediate_size=32, num_labels=1, problem_type="regression"))


def test_dropout_left_on_in_a_wrapper_is_noticed(tiny):
    model, tokenizer = CLASSIFIER.from_pretrained(tiny["sentiment"]).train(), pipeline_of(tiny["sentiment"]).tokenizer
    assert met(lambda texts: model(**tokenizer(texts, padding=True, return_tensors="pt")).logits)[1].checks.noisy


def zero_shot(tiny, **options):
    model = CLASSIFIER.from_pretrained(tiny["inference"], label2id={"contradiction": 0, "entailment": 1, "neutral": 2})
    return transformers.pipeline(
        "zero-shot-classification", model, tokenizer=tiny["inference"], device="cpu", **options
    )


@pytest.mark.parametrize("options", [{}, {"candidate_labels": ["Positive", "negative"], "multi_label": True}])
def test_a_zero_shot_pipeline(tiny, options):
    pipeline = zero_shot(tiny, **options)
    run = attack(pipeline, FILMS[5:7])
    assert run.summary["task"]["kind"] == ("multi" if options else "single")
    for row, example in zip(run.rows(), FILMS[5:7], strict=True):
        reply = pipeline(example["text"], candidate_labels=["negative", "positive"])
        assert row["confidence_before"] == pytest.approx(
            reply["scores"][reply["labels"].index(example["label"])], abs=1e-4
        )


def test_a_zero_shot_pipeline_needs_classes_in_words(tiny):
    pipeline = zero_shot(tiny)
    with pytest.raises(semdom.SemdomError, match="needs every class in words"):
        attack(pipeline, relabelled((0, 1)))
    assert attack(pipeline, relabelled((0, 1))[5:7], labels="negative,positive").metrics["error"] == 0


def test_a_shortcut_that_changes_the_answers_is_dropped(tiny, monkeypatch):
    def spoil(model):
        model.classifier.register_forward_hook(lambda module, inputs, logits: -logits)

    monkeypatch.setattr("semdom.models.batching.skip_unread_tokens", spoil)
    assert scores(load_victim(tiny["sentiment"])) == scores_of(pipeline_of(tiny["sentiment"]))


def test_mobilebert_proposes_as_its_stock_model_does(saved):
    sizes = SIZES | {"embedding_size": 16, "intra_bottleneck_size": 16, "intermediate_size": 16}
    folder = saved("mobilebert", transformers.AutoModelForMaskedLM, sizes)
    proposer, stock = Proposer(folder), transformers.AutoModelForMaskedLM.from_pretrained(folder)
    (slot,) = proposer.encode([Slot("a ", "good", " film")])
    ((found,),) = proposer.predict([slot], lambda log_probs, spots: list(log_probs))
    assert torch.allclose(found, stock(torch.tensor([slot.ids])).logits[0, slot.start].log_softmax(0), atol=1e-3)


def test_a_checkpoint_holds_every_file_of_its_tokenizer(tmp_path):
    (tmp_path / "vocab.txt").write_text("".join(f"{token} 1\n" for token in ["a", "is", "it", "b@@", "a@@", "d"]))
    (tmp_path / "bpe.codes").write_text("i s</w> 1\ni t</w> 1\n")
    tokenizer = transformers.BertweetTokenizer(str(tmp_path / "vocab.txt"), str(tmp_path / "bpe.codes"))
    config = transformers.RobertaConfig(vocab_size=len(tokenizer), intermediate_size=32, **SIZES)
    model = CLASSIFIER.from_config(config).eval()
    weights = {f"model.{name}": value for name, value in model.state_dict().items()}
    torch.save({"state_dict": weights, "semdom": describe_model(model, tokenizer)}, tmp_path / "last.ckpt")
    expected = model(torch.tensor([tokenizer("it is bad")["input_ids"]])).logits[0].softmax(0).tolist()
    (answer,) = load_victim(str(tmp_path / "last.ckpt"))([("it is bad",)])
    assert list(answer.scores.values()) == pytest.approx(expected, abs=1e-5)


def test_a_bilstm_opens_whatever_its_tokenizers_class_was_called(tmp_path):
    for part in new_bilstm(TEXTS * 2, None):
        part.save_pretrained(tmp_path)
    expected, file = scores(load_victim(str(tmp_path))), tmp_path / "tokenizer_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"tokenizer_class": "OfAnotherVersion"}))
    assert scores(load_victim(str(tmp_path))) == expected


class WithoutFloat64(torch.Tensor):
    """As a tensor on Apple's MPS is."""

    def double(self):
        raise TypeError("Cannot convert a MPS Tensor to float64")

    def cpu(self):
        return self.as_subclass(torch.Tensor)


def test_scores_leave_the_device_before_they_are_widened(tiny):
    victim, judge = load_victim(tiny["inference"]), Entailment(tiny["inference"], exact=True)
    expected = victim([("a film", "it is good")])[0].scores
    for runner in (victim.runner, judge.runner):
        runner.model.classifier.register_forward_hook(lambda module, inputs, logits: logits.as_subclass(WithoutFloat64))
    assert victim([("a film", "it is good")])[0].scores == expected
    assert judge.infer([("a film", "it is good")])[0] == pytest.approx(expected)


def test_a_cpu_that_runs_out_of_memory_gets_smaller_batches(tiny):
    runner = BatchedModel.load(tiny["sentiment"], CLASSIFIER, torch.device("cpu"), exact=True)

    def forward(batch, rows):
        torch.empty(2**60 if len(rows) > 2 else 1, dtype=torch.uint8)
        return rows

    assert runner.run(runner.tokenize(INPUTS[:1] * 9), forward) == list(range(9))
    with pytest.raises(RuntimeError, match="size"):
        runner.run(runner.tokenize(INPUTS[:1] * 9), lambda batch, rows: torch.ones(2) + torch.ones(3))


@pytest.mark.parametrize(
    "text", ["a good film " + "!?" * 24990, "a" * 50_000, "a." * 25_000], ids=["marks", "word", "stops"]
)
def test_huge_texts_are_tokenised_a_few_at_a_time(tiny, text, monkeypatch):
    runner, sizes = load_victim(tiny["sentiment"]).runner, []
    tokenizer = runner.tokenizer
    monkeypatch.setattr(
        runner, "tokenizer", lambda texts, **options: sizes.append(len(texts)) or tokenizer(texts, **options)
    )
    expected = tokenizer(text, truncation=True)["input_ids"]
    assert runner.tokenize([(text,)] * 7)["input_ids"] == [expected] * 7 and max(sizes) <= 5


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("repeats", [(9, 12), (12, 9), (9, 9), (1, 20)])
def test_a_long_pair_is_cut_as_its_tokenizer_cuts_it(tiny, side, repeats):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny["bert"], truncation_side=side)
    pair = tuple("the story is long, and dull. " * count for count in repeats)
    assert tokenize(tokenizer, [pair], 20)["input_ids"] == [
        tokenizer(*pair, truncation=True, max_length=20)["input_ids"]
    ]


def test_the_cut_parts_of_a_long_pair_are_not_multiplied(tiny):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny["bert"])
    assert len(tokenize(tokenizer, [("!?" * 500, "a." * 500)], 64).encodings[0].overflowing) < 30


@pytest.mark.parametrize("with_config", [False, True])
def test_a_lora_folder_of_three_classes(tiny, saved, tmp_path, with_config):
    peft = pytest.importorskip("peft")
    base = saved("bert", transformers.AutoModel, intermediate_size=32)
    model = CLASSIFIER.from_pretrained(
        base, id2label={0: "cat", 1: "dog", 2: "owl"} if with_config else dict(enumerate("012"))
    )
    model = peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)).eval()
    model.save_pretrained(tmp_path / "lora")
    if with_config:
        model.config.save_pretrained(tmp_path / "lora")
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    rows = [model(**tokenizer(text, return_tensors="pt")).logits[0].softmax(0).tolist() for text in TEXTS]
    expected = [pytest.approx(dict(zip(model.config.id2label.values(), row, strict=True)), abs=1e-4) for row in rows]
    assert scores(met(str(tmp_path / "lora"))[0]) == expected == scores(met((model, tokenizer))[0])


@pytest.mark.parametrize(
    ("factory", "names", "kind"),
    [
        ("textcat", ["positive", "negative"], "single"),
        ("textcat_multilabel", ["positive"], "single"),
        ("textcat_multilabel", ["positive", "negative"], "multi"),
    ],
)
def test_a_spacy_pipeline(factory, names, kind):
    spacy = pytest.importorskip("spacy")
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    bag = {"@architectures": "spacy.TextCatBOW.v3", "exclusive_classes": factory == "textcat", "length": 1024}
    nlp.add_pipe(factory, config={"model": bag | {"ngram_size": 1, "no_output_layer": False}})
    cats = [{"cats": {name: row["label"] == name for name in names}} for row in FILMS]
    examples = [
        spacy.training.Example.from_dict(nlp.make_doc(row["text"]), cat) for row, cat in zip(FILMS, cats, strict=True)
    ]
    optimizer = nlp.initialize(lambda: examples)
    before = load_victim(nlp).identity()
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    run = attack(nlp, threshold="positive=0.502")
    assert (run.summary["task"]["kind"], run.metrics["attacked"]) == (kind, 12) and run.successes()
    assert before != run.summary["settings"]["victim_identity"] == load_victim(nlp).identity()
    for row in run.successes():
        assert row["confidence_after"] == pytest.approx(
            nlp(row["adversarial"][0]).cats.get("".join(row["label"]), 1 - nlp(row["adversarial"][0]).cats["positive"])
        )


@pytest.mark.parametrize(("loss", "kind"), [("softmax", "single"), ("ova", "multi")])
def test_a_fasttext_model(tmp_path, loss, kind):
    fasttext = pytest.importorskip("fasttext")
    lines = [f"__label__{row['label']} {row['text']}\n" for row in FILMS] + ["__label__negative A fine thing.\n"] * 6
    (tmp_path / "train.txt").write_text("".join(lines))
    model = fasttext.train_supervised(
        str(tmp_path / "train.txt"), epoch=200, lr=0.5, dim=10, loss=loss, thread=1, verbose=0
    )
    run = attack(model, [*FILMS, {"text": "A good\nfilm.", "label": "positive"}])
    assert (run.summary["task"]["kind"], run.metrics["attacked"]) == (kind, 13) and run.successes()
    for row in run.successes():
        (fired,), _ = model.predict([row["adversarial"][0].replace("\n", " ")], k=-1, threshold=0.5)
        assert fired != [f"__label__{''.join(row['label'])}"]


@pytest.mark.parametrize("targets", [[1] * 6 + [0] * 6, [row["label"] for row in FILMS]], ids=["numbers", "words"])
def test_a_setfit_model(tiny, tmp_path, targets):
    setfit = pytest.importorskip("setfit")
    shutil.copytree(tiny["bert"], tmp_path / "body")
    labels = ["negative", "positive"] if 0 in targets else ["positive", "negative"]
    model = setfit.SetFitModel.from_pretrained(str(tmp_path / "body"), labels=labels, head_params={"C": 1e4})
    texts = [row["text"] for row in FILMS]
    model.model_head.fit(model.encode(texts), targets)
    run = attack(model)
    assert run.metrics["attacked"] == 12
    assert [row["prediction"] for row in run.rows()] == list(
        model.predict([row["adversarial"][0] for row in run.rows()])
    )
