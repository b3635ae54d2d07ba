# `make demo` and `make test` need Python, make and a C compiler, and set up .venv themselves.
PYTHON ?= python3
JOBS ?= 2
VENV := .venv
BIN := $(VENV)/bin
# With -I, pip does not take what a sourced ROS has on PYTHONPATH for installed.
INSTALL := $(BIN)/python -I -m pip install --quiet --disable-pip-version-check

# With a sourced ROS its own rclpy is used: the wheels must never be mixed with it.
ifdef ROS_DISTRO
VENV_OPTIONS := --system-site-packages
EXTRAS := dev
else
EXTRAS := standalone,standalone-dev,dev
endif

INSTALLED := $(VENV)/.installed-$(or $(ROS_DISTRO),standalone)
OTHER_INSTALLED := $(filter-out $(INSTALLED),$(wildcard $(VENV)/.installed-*))

.PHONY: demo test campaign lint bench install parameters

demo: $(INSTALLED)
	$(BIN)/comanip demo $(ARGS)

test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses $(JOBS) --dist loadscope $(ARGS)

campaign: $(INSTALLED)
	PYTHONPATH=tests:$$PYTHONPATH $(BIN)/python tests/faults/campaign.py $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

bench: $(INSTALLED)
	$(INSTALL) --editable ".[bench]"
	$(BIN)/comanip bench $(ARGS)

install: $(INSTALLED)

# Run this after a change to a parameter's declaration.
parameters: $(INSTALLED)
	$(BIN)/python -m comanip.default_file > config/default.yaml

$(INSTALLED): pyproject.toml
	$(if $(OTHER_INSTALLED),$(error $(VENV) was made for another ROS, or for none: remove it))
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10) and "comanip needs Python 3.10 or later: name one, as in make PYTHON=python3.12")'
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV_OPTIONS) $(VENV)
	@echo "Installing into $(VENV). This takes a minute or two, once."
	$(INSTALL) "pip>=23"
	$(INSTALL) --editable ".[$(EXTRAS)]"
	@touch $@

-include gazebo.mk
