"""Chooses what goes into the zip for Windows, and writes it down with hashes: python scripts/windows/lock.py

Run it when a dependency changes, and before a release. It needs uv and micromamba.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

from build import CONDA_CREATE, LOCKS, PACKAGES, PYTHON, UV_TARGET

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
#: Smart App Control blocks an unsigned binary until it has a reputation. Microsoft publishes no delay, so a
#: month is a guess. It is also time for a bad release to be withdrawn.
YOUNGEST = timedelta(days=30)


def wheels(requirements: list[str], before: datetime, *target: str) -> list[str]:
    options = ("--only-binary", ":all:", "--exclude-newer", before.isoformat(), "--format", "pylock.toml")
    command = ["uv", "pip", "compile", "--quiet", "--python", sys.executable, *options, *target, "-"]
    lock = subprocess.check_output(command, input="\n".join(requirements), text=True)
    return [
        f"{package['name']}=={package['version']}"
        + "".join(f" --hash=sha256:{wheel['hashes']['sha256']}" for wheel in package["wheels"])
        for package in tomllib.loads(lock)["packages"]
    ]


def conda_packages(before: datetime) -> list[str]:
    """micromamba takes no date, so it is asked again without each package that is too young."""
    specs = [f"python={PYTHON}"]
    while True:
        with tempfile.TemporaryDirectory() as scratch:
            plan = subprocess.check_output([*CONDA_CREATE, f"{scratch}/conda", "--dry-run", "--json", *specs])
        chosen = [each for each in json.loads(plan)["actions"]["LINK"] if each["name"] in PACKAGES]
        young = [each for each in chosen if each["timestamp"] > before.timestamp()]
        if not young:
            return sorted("{name}={version}={build} {sha256}".format_map(each) for each in chosen)
        specs += ["{name}<{version}".format_map(each) for each in young]


def main() -> None:
    before = datetime.now(UTC).replace(microsecond=0) - YOUNGEST
    pyproject = tomllib.loads(PROJECT.read_text(encoding="utf-8"))
    project = pyproject["project"]
    # The zip has no pip with which to add an extra later.
    libraries = project["dependencies"] + project["optional-dependencies"]["upnp"]
    locks = {
        "python.txt": conda_packages(before),
        "libraries.txt": wheels(libraries, before, *UV_TARGET),
        "build-tools.txt": wheels(pyproject["build-system"]["requires"], before),
    }
    heading = f"# Written by scripts/windows/lock.py. Nothing here is newer than {before:%Y-%m-%d}."
    for name, lines in locks.items():
        (LOCKS / name).write_text("\n".join([heading, *lines, ""]))


if __name__ == "__main__":
    main()
