# Sourced by ./run, ./test and .ci/run, with $root set. Makes .venv, and sets $python to its interpreter.

is_recent() {
  "$1" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null
}

make_environment() {
  local candidate
  for candidate in ${PYTHON:-python3 python3.15 python}; do
    if is_recent "$candidate"; then
      echo "Making a Python environment in .venv" >&2
      "$candidate" -m venv --clear "$root/.venv" && return
      rm -rf "$root/.venv"
      exit 1
    fi
  done
  echo "Terrasift needs Python 3.15 or newer. Install it, or set PYTHON to its path." >&2
  exit 1
}

# Installs from a list only when the list has changed, so that a later start is quick and needs no network.
install_requirements() {
  local installed="$root/.venv/installed-$1"
  cmp -s "$root/$1" "$installed" && return
  echo "Installing $1. The first time takes a few minutes." >&2
  "$python" -m pip install --disable-pip-version-check -r "$root/$1" >&2
  cp "$root/$1" "$installed"
}

is_recent "$root/.venv/bin/python" || is_recent "$root/.venv/Scripts/python" || make_environment
python="$root/.venv/bin/python"
if [ -d "$root/.venv/Scripts" ]; then python="$root/.venv/Scripts/python"; fi
