# From the checkout: conda env create -f environment.yml && conda activate semdom
name: semdom
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - nltk_data # WordNet
  - pip
  - pip:
      - --editable .
