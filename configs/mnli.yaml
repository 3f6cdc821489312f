# The paper's proposer for attacks on mnli, trained on the related corpus.
model:
  backbone: google-bert/bert-base-uncased
data:
  corpus: snli
  cycles: 32
trainer:
  default_root_dir: runs/proposer-mnli
