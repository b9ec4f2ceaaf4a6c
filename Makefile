PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
NEWEST_PYTHON ?= python3.13

.PHONY: run plots test lint docs settings test-extra test-sentence test-newest

run: $(VENV)/.has-run
	$(BIN)/python run.py $(ARGS)

plots: $(VENV)/.has-run
	$(BIN)/python run_analysis.py $(ARGS)

test: $(VENV)/.has-aeon
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .mypy && ln -sfn .. .mypy/simlab
	$(BIN)/mypy
	PYTHONPATH=.mypy $(BIN)/lint-imports --no-cache

docs: $(VENV)/.has-docs
	$(BIN)/mkdocs build

settings: $(VENV)/.has-run
	$(BIN)/python docs/site/settings.py

# scikit-learn-extra needs numpy 1, so it gets an environment of its own.
test-extra:
	$(PYTHON) -m venv .venv-extra
	.venv-extra/bin/pip install -q --no-compile -e '.[sklearn-extra]' pytest hypothesis
	SIMLAB_TEST_EXTRA=1 .venv-extra/bin/python -m pytest tests/experiment/test_published.py -k scikit_learn_extra

# It downloads a model of 90 MB. The second run has the tokenizers that sentence-transformers allows.
test-sentence: $(VENV)/.has-test $(VENV)/.has-sentence
	SIMLAB_TEST_SENTENCE=1 $(BIN)/python -m pytest tests/similarities/catalogue/test_sentence.py
	$(BIN)/pip install -q --no-deps --upgrade --target $(VENV)/older 'tokenizers<0.24'
	SIMLAB_TEST_SENTENCE=1 PYTHONPATH=$(VENV)/older $(BIN)/python -m pytest tests/similarities/catalogue/test_sentence.py \
		-k 'quickstart or length'

# Reading and matching, on the newest Python and the newest libraries. A warning there is soon a user's error.
test-newest:
	$(NEWEST_PYTHON) -m venv --clear .venv-newest
	.venv-newest/bin/pip install -q --no-compile -e '.[test]'
	.venv-newest/bin/python -m pytest -n auto --maxprocesses 4 -W error tests/data/side/test_reader.py \
		$(addprefix tests/data/test_,formats.py field_files.py tables.py) $(addprefix tests/truths/test_,answers.py links.py thresholds.py) \
		tests/similarities/test_finder.py tests/similarities/test_shortlist.py $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -r requirements.txt
	touch $@

# aeon is an oracle for the tests. Its upper bounds would hold back numpy and numba, so it comes without them.
$(VENV)/.has-aeon: $(VENV)/.has-test
	$(BIN)/pip install -q --no-deps 'aeon==1.6.*'
	touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[$*]'
	touch $@
