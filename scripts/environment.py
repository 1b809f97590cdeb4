"""Makes or mends the checkout's virtual environment, for environment.sh. Standard library only."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

NO_ENVIRONMENT = "Python could not make a virtual environment. On Debian or Ubuntu, that needs python3-venv."
NOT_INSTALLED = (
    "pip could not install the libraries, and says why above.\n"
    "The usual causes are no connection, a full disk, or a Python too new for one of them.\n"
    "To pick another Python, put PYTHON=python3.13 before the command."
)


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")


def step(advice: str, *command: str | Path) -> None:
    if (done := run(*command)).returncode:
        sys.exit(f"{done.stdout}{done.stderr}\nSetting up failed. {advice}")


def version_of(python: Path) -> str | None:
    """Such as "Python 3.11". None once that Python is removed, or upgraded away from its libraries."""
    if not python.exists() or run(python, "-I", "-c", "import pip").returncode:
        return None
    return run(python, "-V").stdout.rpartition(".")[0]


def prepare(venv: Path, project: str, stamp: Path, wanted: str) -> None:
    python = venv / "bin" / "python"
    version = version_of(python)
    if stamp.exists() and stamp.read_text() == f"{wanted} {version}":
        return
    if sys.stderr.isatty():
        print("Setting up, this once. It takes up to a minute...", file=sys.stderr)
    base = Path(sys.executable).resolve()  # it may be one of the links that are about to go
    if not version or (os.environ.get("PYTHON") and not python.samefile(base)):
        if (venv / "pyvenv.cfg").exists():
            for link in python.parent.glob("python*"):  # `venv` would keep those of the former Python
                link.unlink()
        step(NO_ENVIRONMENT, base, "-m", "venv", venv)
    step(NOT_INSTALLED, python, "-m", "pip", "install", "-q", "-e", project)
    stamp.write_text(f"{wanted} {version_of(python)}")


if __name__ == "__main__":
    folder, project, stamp, wanted = sys.argv[1:]
    # Two terminals may both be starting for the first time. The lock dies with its holder.
    with Path(folder, "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        prepare(Path(folder), project, Path(stamp), wanted)
