# Every table and figure of the paper at a size for a CPU. docs/results.md has its results.
untrained_proposer: distilbert/distilbert-base-uncased
syn_model: distilbert/distilroberta-base
recipes: [pwws, textfooler, bae, bert-attack, paper]

shared:
  - &bilstm {model.backbone: bilstm, data.epochs: 3}
  - &encoder {data.max_rows: 3200, data.epochs: 1, data.held_out: 128}
  - &small {data.corpus: imdb, data.max_sentences: 1280, data.max_triples: 1024, data.max_length: 48, data.held_out: 16}

datasets:
  mr:
    rows: 100
    proposer: imdb
    quality: true
    victims:
      bilstm: *bilstm
      bert: {<<: *encoder, model.backbone: google-bert/bert-base-uncased}
      distilbert: {<<: *encoder, model.backbone: distilbert/distilbert-base-uncased}
  imdb:
    rows: 25
    proposer: mr
    victims:
      bilstm: {<<: *bilstm, data.epochs: 1, data.max_rows: 16000}
  sst2:
    rows: 100
    proposer: imdb
    victims:
      bilstm: *bilstm
  mnli:
    rows: 100
    proposer: snli
    victims:
      bilstm: {<<: *bilstm, data.epochs: 2}
  snli:
    rows: 100
    proposer: mnli
    victims:
      bilstm: {<<: *bilstm, data.epochs: 1}

proposers:
  mr: {<<: *small, data.corpus: mr, data.max_sentences: 640, data.max_triples: 320, data.cycles: 10}
  snli: {<<: *small, data.corpus: snli, data.max_sentences: 640, data.max_triples: 320, data.cycles: 10}
  mnli: {<<: *small, data.corpus: mnli, data.max_sentences: 640, data.max_triples: 320, data.cycles: 10}
  alternating: *small
  joint: {<<: *small, data.schedule: joint}
  mlm: {<<: *small, data.schedule: mlm}
  mlm-mnli: {<<: *small, data.schedule: mlm, data.corpus: mnli}
  t2: {<<: *small, data.cycles: 2}
  t8: {<<: *small, data.cycles: 8}
  alternating-fast: {<<: *small, model.learning_rate: 2.0e-4}
  joint-fast: {<<: *small, model.learning_rate: 2.0e-4, data.schedule: joint}
  alternating-cls: {<<: *small, model.pooling: cls}
  joint-cls: {<<: *small, model.pooling: cls, data.schedule: joint}
  imdb: &larger {<<: *small, data.max_sentences: 5120, data.max_triples: 4096}
  joint-larger: {<<: *larger, data.schedule: joint}

ablation:
  dataset: mr
  victim: bilstm
  rows: 300
  quality: true
  proposers: {Init: untrained, Lmlm (MNLI): mlm-mnli, Lmlm: mlm, Lsem + Lmlm: joint, Ours: alternating}
  compare: [[Ours, Init], [Ours, Lsem + Lmlm]]

sweep:
  dataset: mr
  victim: bilstm
  rows: 300
  proposers: {2: t2, 8: t8, 32: alternating}

variations:
  dataset: mr
  victim: bilstm
  rows: 300
  quality: true
  syn: false
  proposers:
    Untrained: untrained
    Alternating, rate 2e-4: alternating-fast
    Joint, rate 2e-4: joint-fast
    Alternating, CLS pooling: alternating-cls
    Joint, CLS pooling: joint-cls
    Alternating, 4 times the data: imdb
    Joint, 4 times the data: joint-larger
  compare:
    - ["Alternating, rate 2e-4", Untrained]
    - ["Alternating, CLS pooling", Untrained]
    - ["Alternating, 4 times the data", Untrained]
    - ["Alternating, rate 2e-4", "Joint, rate 2e-4"]
    - ["Alternating, CLS pooling", "Joint, CLS pooling"]
    - ["Alternating, 4 times the data", "Joint, 4 times the data"]

candidates:
  text: the performances are immaculate , with roussillon providing comic relief .
  word: performances
  proposers: {BAE: untrained, Ours w/o Iterative: joint, Ours: alternating, "Ours, 4 times the data": imdb}
