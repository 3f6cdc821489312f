"""The paper's BiLSTM victim as a Hugging Face model, so that it trains, saves and loads like the others."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers
from torch import Tensor, nn
from transformers.modeling_outputs import SequenceClassifierOutput

from semdom.errors import SemdomError


class BiLSTMConfig(transformers.PretrainedConfig):
    model_type = "semdom-bilstm"

    def __init__(
        self,
        vocab_size: int = 3,
        embedding_size: int = 200,
        hidden_size: int = 75,
        dropout: float = 0.3,
        **rest: Any,
    ) -> None:
        super().__init__(**rest)
        self.vocab_size, self.embedding_size = vocab_size, embedding_size
        self.hidden_size, self.dropout = hidden_size, dropout


class BiLSTMClassifier(transformers.PreTrainedModel):
    config_class = BiLSTMConfig

    def __init__(self, config: BiLSTMConfig) -> None:
        super().__init__(config)
        self.embedding = nn.Embedding(config.vocab_size, config.embedding_size)
        self.rightward = nn.LSTM(config.embedding_size, config.hidden_size, batch_first=True)
        self.leftward = nn.LSTM(config.embedding_size, config.hidden_size, batch_first=True)
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(2 * config.hidden_size, config.num_labels)
        self.post_init()

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding

    def set_input_embeddings(self, value: Any) -> None:
        self.embedding = value

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.1)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **unused: Any) -> SequenceClassifierOutput:
        # Mirroring each row keeps padding out of the leftward pass, faster than packed sequences do.
        positions = torch.arange(input_ids.shape[1], device=input_ids.device)
        mirrored = input_ids.gather(1, (attention_mask.sum(1, keepdim=True) - 1 - positions).clamp(min=0))
        passes = [(self.rightward, input_ids), (self.leftward, mirrored)]
        states = torch.cat([lstm(self.dropout(self.embedding(ids)))[0] for lstm, ids in passes], dim=-1)
        pooled = states.masked_fill(attention_mask[..., None] == 0, -1.0).amax(dim=1)
        return SequenceClassifierOutput(logits=self.classifier(self.dropout(pooled)))


transformers.AutoConfig.register(BiLSTMConfig.model_type, BiLSTMConfig)
transformers.AutoModelForSequenceClassification.register(BiLSTMConfig, BiLSTMClassifier)


def load_tokenizer(folder: str, config: Any) -> Any:
    """Any model's tokenizer. A BiLSTM's is saved under a class name that only one major version of transformers has."""
    kind = transformers.PreTrainedTokenizerFast if isinstance(config, BiLSTMConfig) else transformers.AutoTokenizer
    return kind.from_pretrained(folder, trust_remote_code=False)


def word_tokenizer(texts: Iterable[str]) -> Any:
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="[UNK]"))
    backend.normalizer = tokenizers.normalizers.BertNormalizer()
    backend.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    trainer = tokenizers.trainers.WordLevelTrainer(
        vocab_size=30_000, min_frequency=2, special_tokens=["[PAD]", "[UNK]", "[SEP]"], show_progress=False
    )
    backend.train_from_iterator(texts, trainer)
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        single="$A [SEP]", pair="$A [SEP] $B [SEP]", special_tokens=[("[SEP]", 2)]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        pad_token="[PAD]",
        unk_token="[UNK]",
        sep_token="[SEP]",
        model_max_length=512,
    )


def new_bilstm(texts: Iterable[str], glove: str | None, **config: Any) -> tuple[Any, Any]:
    """An untrained BiLSTM over the words of `texts`, started from GloVe's text file if one is given."""
    tokenizer = word_tokenizer(texts)
    vocabulary, vectors = tokenizer.get_vocab(), {}
    if glove:
        with Path(glove).expanduser().open(encoding="utf-8") as lines:
            for word, _, numbers in (line.partition(" ") for line in lines):
                if word in vocabulary and not numbers.startswith((". ", "name@")):  # 840B has words with spaces
                    vectors[vocabulary[word]] = torch.tensor([float(number) for number in numbers.split()])
        if not vectors:
            raise SemdomError(f"{glove} has no vector for any word of the training data.")
        config["embedding_size"] = len(next(iter(vectors.values())))
    model = BiLSTMClassifier(BiLSTMConfig(vocab_size=len(tokenizer), **config))
    for index, vector in vectors.items():
        model.embedding.weight.data[index] = vector
    return model, tokenizer
