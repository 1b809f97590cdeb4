# shellcheck shell=sh
# Sourced by `chicago` and `test`, which set `root`. PYTHON picks the interpreter and CHICAGO_VENV the
# environment's folder.
venv=${CHICAGO_VENV:-$root/.venv}

find_python() {
    if [ -n "${PYTHON-}" ]; then set -- "$PYTHON"; else set -- python3 python3.14 python3.13 python3.12 python3.11 python; fi
    for python; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    echo "${PYTHON:+PYTHON=$PYTHON will not do. }Python 3.11 or later is needed: https://www.python.org/downloads/" >&2
    exit 1
}

# prepare EXTRAS: install, unless this very pyproject.toml is installed with those extras for this very Python.
prepare() {
    stamp="$venv/installed$(printf %s "$1" | tr -cd '[:lower:]')"
    wanted="$root $(cksum <"$root/pyproject.toml") ${PYTHON-}"
    version=$("$venv/bin/python" -V 2>/dev/null) || true
    [ "$(cat "$stamp" 2>/dev/null)" = "$wanted ${version%.*}" ] && return
    find_python
    mkdir -p "$venv"
    "$python" -I "$root/scripts/environment.py" "$venv" "$root$1" "$stamp" "$wanted" || exit 1
}
