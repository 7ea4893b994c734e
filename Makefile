# Every target sets up what it needs in .venv. Python 3.11+ and Rust must be installed.

PYTHON ?= python3
OLDEST_PYTHON ?= 3.11
NEWEST_PYTHON ?= 3.13
BIN := $(CURDIR)/.venv/bin
APT := $(if $(filter 0,$(shell id -u)),,sudo -n) env DEBIAN_FRONTEND=noninteractive apt-get -qq
SOURCES := Cargo.toml Cargo.lock pyproject.toml $(shell find src -name '*.rs')
EXTRAS = $(shell $(BIN)/python -c "import tomllib; \
	print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies'], sep=',')")

# PyO3 and maturin build against this environment, whatever else is active.
export VIRTUAL_ENV := $(CURDIR)/.venv
export PATH := $(BIN):$(PATH)
unexport CONDA_PREFIX

.PHONY: demo test test-oldest test-newest wheel browser lint docs bench validation check-install clean
.PRECIOUS: .venv/group-%

demo: .venv/installed
	$(BIN)/tfcollab demo

test: lint docs .venv/group-test browser
	cargo test
	$(BIN)/pytest

# The wheel is tested with the oldest dependencies that pyproject.toml allows, or the newest.
# Old libraries use what their own dependencies have since deprecated.
test-oldest: wheel .venv/group-release
	uv venv --quiet --clear --python $(OLDEST_PYTHON) .venv/$@
	uv pip compile --quiet --python .venv/$@ --resolution lowest-direct --all-extras \
		pyproject.toml > .venv/$@/oldest.txt
	uv pip install --python .venv/$@ --constraints .venv/$@/oldest.txt --group test dist/*.whl
	.venv/$@/bin/pytest -W ignore::DeprecationWarning --pyargs tfcollab ./tests

test-newest: wheel .venv/group-release
	uv venv --quiet --clear --python $(NEWEST_PYTHON) .venv/$@
	uv pip install --python .venv/$@ --upgrade --group test dist/*.whl
	.venv/$@/bin/pytest --pyargs tfcollab ./tests

wheel: .venv/created
	rm -f dist/*.whl
	$(BIN)/maturin build --release --locked --out dist

# The report is tested in Chromium. Where that cannot be installed, those tests are skipped.
browser:
	@command -v chromium >/dev/null || { $(APT) update && $(APT) install --yes chromium; } \
		|| echo "Chromium could not be installed, so the report is not tested in a browser." >&2

lint: .venv/installed .venv/extras .venv/group-lint
	cargo fmt --check
	cargo clippy --all-targets --all-features -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the manual into site/. A broken link, or a page outside the navigation, is an error.
docs: .venv/group-docs
	$(BIN)/mkdocs build

bench: .venv/installed .venv/group-bench
	$(BIN)/python benches/side_by_side.py $(ARGS)

# Rewrites docs/validation.md from the real data sets in TFCOLLAB_DATA.
validation: .venv/installed .venv/extras
	$(BIN)/python benches/validate.py "$(TFCOLLAB_DATA)"

# Installs from a wheel, a source archive and a git URL, and runs the demo from each.
check-install: .venv/created
	$(BIN)/python scripts/check_install.py

clean:
	rm -rf .venv target dist site python/tfcollab/_core*.so

.venv/created:
	@command -v cargo >/dev/null || { echo "Rust is needed: see https://rustup.rs" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1" "maturin>=1.9.4,<2"
	@touch $@

.venv/installed: .venv/created $(SOURCES)
	$(BIN)/pip install --quiet --no-build-isolation --editable .
	@touch $@

.venv/extras: pyproject.toml | .venv/installed
	$(BIN)/pip install --quiet --no-build-isolation --editable ".[$(EXTRAS)]"
	@touch $@

.venv/group-%: .venv/created pyproject.toml
	$(BIN)/pip install --quiet --group $*
	@touch $@
