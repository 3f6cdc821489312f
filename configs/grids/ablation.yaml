# Table 7 and two points of Figure 2 against a victim that does not fall on nearly every row.
untrained_proposer: distilbert/distilbert-base-uncased
recipes: []

shared:
  - &equal {data.corpus: imdb, data.max_sentences: 20480, data.max_triples: 10240, data.held_out: 256}
  - &study {dataset: sst2, victim: distilbert, rows: 500}

datasets:
  sst2:
    proposer: alternating
    victims: {distilbert: distilbert/distilbert-base-uncased-finetuned-sst-2-english}

proposers:
  alternating: *equal
  joint: {<<: *equal, data.schedule: joint}
  mlm: {<<: *equal, data.schedule: mlm}
  t2: {<<: *equal, data.cycles: 2}

ablation:
  <<: *study
  quality: true
  syn: false
  proposers: {Init: untrained, Lmlm: mlm, Lsem + Lmlm: joint, Ours: alternating}
  compare: [[Ours, Init], [Ours, Lmlm], [Ours, Lsem + Lmlm]]

sweep:
  <<: *study
  proposers: {2: t2, 32: alternating}
  compare: [[32, 2]]
