# The paper's proposer for attacks on imdb, trained on the related corpus.
model:
  backbone: google-bert/bert-base-uncased
data:
  corpus: mr
  cycles: 32
trainer:
  default_root_dir: runs/proposer-imdb
