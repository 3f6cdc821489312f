PYTHON ?= python3
BIN := .venv/bin
VICTIM := distilbert/distilbert-base-uncased-finetuned-sst-2-english

.PHONY: demo test wordnet

demo: .venv/.installed
	$(BIN)/python attack.py --victim $(VICTIM) --data semdom/assets/sample_reviews.csv --out runs/demo-attack

test: wordnet
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile

# NLTK's server comes first; where it is out of reach, conda-forge or Debian has a copy.
wordnet: .venv/.installed
	@$(BIN)/python -m semdom.text.wordnet 2>/dev/null || { sh scripts/install_wordnet.sh .venv && $(BIN)/python -m semdom.text.wordnet; }

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
