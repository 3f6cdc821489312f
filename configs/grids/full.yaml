# The paper's evaluation at its own scale, for GPUs, with its public victims. It has never been run.
untrained_proposer: google-bert/bert-base-uncased
recipes: [pwws, textfooler, bae, bert-attack, paper, semdom]

shared:
  # The paper's BiLSTM starts from 200-d GloVe: add `model.glove: PATH/glove.6B.200d.txt`.
  - &bilstm {model.backbone: bilstm, data.epochs: 5}
  - &imdb {data.corpus: imdb}

datasets:
  mr:
    rows: 1000
    proposer: imdb
    quality: true
    audit: true
    victims: {bilstm: *bilstm, bert: bert-mr, distilbert: distilbert-mr}
  imdb:
    rows: 1000
    proposer: mr
    quality: true
    audit: true
    victims: {bilstm: *bilstm, bert: bert-imdb, distilbert: distilbert-imdb}
  sst2:
    rows: 1000
    proposer: imdb
    quality: true
    audit: true
    victims: {bilstm: *bilstm, bert: bert-sst2, distilbert: distilbert-sst2}
  mnli:
    rows: 1000
    proposer: snli
    quality: true
    audit: true
    victims: {bilstm: *bilstm, bert: bert-mnli, distilbert: distilbert-mnli}
  snli:
    rows: 1000
    proposer: mnli
    quality: true
    audit: true
    victims: {bilstm: *bilstm, bert: bert-snli, distilbert: distilbert-snli}

proposers:
  imdb: *imdb
  mr: {data.corpus: mr}
  snli: {data.corpus: snli}
  mnli: {data.corpus: mnli}
  # Table 7's rows all train on 250,000 sentences.
  alternating: &equal {<<: *imdb, data.max_sentences: 250000}
  joint: {<<: *equal, data.schedule: joint}
  mlm: {<<: *equal, data.schedule: mlm}
  mlm-mnli: {<<: *equal, data.schedule: mlm, data.corpus: mnli}
  t2: {<<: *equal, data.cycles: 2}
  t4: {<<: *equal, data.cycles: 4}
  t8: {<<: *equal, data.cycles: 8}
  t16: {<<: *equal, data.cycles: 16}
  t64: {<<: *equal, data.cycles: 64}
  t128: {<<: *equal, data.cycles: 128}

ablation:
  dataset: mr
  victim: bert
  quality: true
  proposers: {Init: untrained, Lmlm (MNLI): mlm-mnli, Lmlm: mlm, Lsem + Lmlm: joint, Ours: alternating}
  compare: [[Ours, Init], [Ours, Lsem + Lmlm]]

sweep:
  dataset: mr
  victim: bert
  proposers: {2: t2, 4: t4, 8: t8, 16: t16, 32: alternating, 64: t64, 128: t128}

candidates:
  text: the performances are immaculate , with roussillon providing comic relief .
  word: performances
  proposers: {BAE: untrained, Ours w/o Iterative: joint, Ours: alternating}
