# Sourced by `chicago` and `test`. PYTHON picks the interpreter and CHICAGO_VENV the environment's folder.
root=$(CDPATH= cd -- "$(dirname "$0")/.." && pwd)
venv=${CHICAGO_VENV:-$root/.venv}

find_python() {
    for python in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    echo "Python 3.11 or later is needed: https://www.python.org/downloads/" >&2
    exit 1
}

# prepare EXTRAS: install unless this very pyproject.toml is already installed with those extras.
prepare() {
    stamp="$venv/installed$(printf %s "$1" | tr -cd a-z)"
    wanted="$root $(cksum <"$root/pyproject.toml")"
    is_ready && return
    find_python
    mkdir -p "$venv"
    # Two terminals may both be starting for the first time. The lock dies with its holder.
    "$python" - "$venv" "$root$1" "$stamp" "$wanted" <<'EOF' || exit 1
import fcntl, pathlib, subprocess, sys

venv, project, stamp, wanted = sys.argv[1:]
stamp = pathlib.Path(stamp)
with open(f"{venv}/setup.lock", "w") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    if stamp.exists() and stamp.read_text() == wanted and pathlib.Path(venv, "bin/python").exists():
        sys.exit()
    if sys.stderr.isatty():
        print("Setting up, this once. It takes up to a minute...", file=sys.stderr)
    for command, advice in [
        ([sys.executable, "-m", "venv", venv], "On Debian or Ubuntu, install python3-venv"),
        ([f"{venv}/bin/python", "-m", "pip", "install", "-q", "-e", project], "Check your internet connection"),
    ]:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if done.returncode:
            sys.exit(f"{done.stdout}{done.stderr}\nSetting up failed. {advice}, then try again.")
    stamp.write_text(wanted)
EOF
}

is_ready() {
    [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]
}
