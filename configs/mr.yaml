# The paper's proposer for attacks on mr, trained on the related corpus.
model:
  backbone: google-bert/bert-base-uncased
data:
  corpus: imdb
  cycles: 32
trainer:
  default_root_dir: runs/proposer-mr
