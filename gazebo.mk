# Gazebo Harmonic from conda-forge, in a folder of its own. It shares nothing with .venv.
GAZEBO := .gazebo
GAZEBO_PACKAGES := python=3.11 gz-sim8-python gz-math7-python 'sqlite>=3.45'
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))) $(MAMBA_EXE) $(CONDA_EXE))
# COMANIP_GAZEBO names an installation that is already there.
GAZEBO_INSTALLED := $(if $(COMANIP_GAZEBO),,$(GAZEBO)/.installed)

.PHONY: gazebo gazebo-env gazebo-check

gazebo: $(INSTALLED) $(GAZEBO_INSTALLED)
	$(BIN)/comanip demo --sim gazebo $(ARGS)

gazebo-env: $(GAZEBO_INSTALLED)

gazebo-check: $(INSTALLED) $(GAZEBO_INSTALLED)
	$(BIN)/python -m pytest tests/sim/arms/check_gazebo.py $(ARGS)

$(GAZEBO)/.installed:
	$(if $(CONDA),,$(error Gazebo comes from conda-forge: install micromamba, mamba or conda, or name one as in make gazebo CONDA=/path/to/conda))
	@echo "Installing Gazebo Harmonic into $(GAZEBO): 3 GB, once."
	rm -rf $(GAZEBO)
	"$(CONDA)" create --yes --quiet --prefix "$(CURDIR)/$(GAZEBO)" \
		--override-channels --channel conda-forge $(GAZEBO_PACKAGES)
	touch $@
