PYTHON ?= python$(file < .python-version)
BIN := .venv/bin
GLUE := $(wildcard hetlab/ns3_scenarios/lte/glue/*.h)
PIP := $(BIN)/pip install --quiet --disable-pip-version-check
SITE := .venv/lib/python*/site-packages
QUIETLY := >.venv/install.log 2>&1 || { cat .venv/install.log; exit 1; }
DEMO := results/demo
TESTS := not slow

# The tests start hundreds of processes, and each would compile hetlab's source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lowest pytest lint headers glue study docs

# LB-QL starts cold, so its biases rise during the run and hand calls over to the picos.
demo:
	@$(MAKE) --silent -j 2 .venv/.installed glue
	@$(BIN)/hetlab compare --scheme max-rsrp --scheme lb-ql --scheme cam-lb-ql --seeds 5 \
		--set learning.pretrain_s=0 --set h2h.mean_call_s=5 --set m2m.mean_call_s=5 --out $(DEMO)

# The glue is compiled and checked on one core while cppyy compiles on the other.
test:
	@$(MAKE) --no-print-directory -j 2 .venv/.installed glue headers
	@$(MAKE) --no-print-directory -j 2 --assume-old=headers pytest lint

# Leaves .venv on the lowest version of each library that pyproject.toml allows.
lowest: .venv/.installed
	@$(PIP) $$(grep -oE '"[a-z0-9]+>=[0-9.]+' pyproject.toml | grep -v setuptools | tr -d '"' | tr '>' '=')
	@$(MAKE) --no-print-directory pytest

pytest: .venv/.installed
	$(BIN)/pytest -q -n 2 --dist loadfile -m '$(TESTS)'

lint: .venv/.installed headers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/clang-format --dry-run --Werror $(GLUE)

glue: .venv/.ns3
	$(BIN)/python -m hetlab.ns3_scenarios.lte.glue_library

# Each header compiles alone.
headers: .venv/.ns3
	@printf '%s\n' $(GLUE) | xargs -n 1 g++ -std=c++20 -fsyntax-only -w -I $(SITE)/ns3/include

# The study behind docs/results.md. It resumes if it is stopped.
study: .venv/.installed
	$(BIN)/python reference/study.py

# Rewrites the parts of docs/ that come from the code and from reference/runs.csv.
docs: .venv/.installed
	$(BIN)/python -m reference.write_docs

.venv/.installed: .venv/.ns3 pyproject.toml
	@echo "Installing into .venv; cppyy compiles, which takes about 2 minutes."
	@$(PIP) --editable '.[dev]' $(QUIETLY)
	@touch $@

# What `glue` needs. The wheel goes into .venv, as the stock script that the tests run imports it.
.venv/.ns3: .python-version
	@$(PYTHON) -m venv .venv
	@$(PIP) --upgrade filelock wrapt $(QUIETLY)
	@$(BIN)/$$($(BIN)/python -c 'from hetlab.ns3_scenarios.lte.wheel import INSTALL; print(INSTALL)') \
		--upgrade --target $(SITE) $(QUIETLY)
	@touch $@
