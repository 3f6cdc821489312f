# The paper's proposer for attacks on snli, trained on the related corpus.
model:
  backbone: google-bert/bert-base-uncased
data:
  corpus: mnli
  cycles: 32
trainer:
  default_root_dir: runs/proposer-snli
