# A few steps on the bundled sample: enough to see the cycle, too few to improve the proposer.
model:
  backbone: distilbert/distilbert-base-uncased
data:
  cycles: 2
trainer:
  default_root_dir: runs/demo
