# From the checkout: conda env create -f environment.yml && conda activate semdom
name: semdom
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - nltk_data # WordNet
  - pip
  - pip:
      - torch==2.13.0
      - --editable .
