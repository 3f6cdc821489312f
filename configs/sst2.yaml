# The paper's proposer for attacks on sst2, trained on the related corpus.
model:
  backbone: google-bert/bert-base-uncased
data:
  corpus: imdb
  cycles: 32
trainer:
  default_root_dir: runs/proposer-sst2
