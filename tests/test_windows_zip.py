"""The locks from which the zip for Windows is built. `scripts/check-windows` builds it."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
LOCKS = ROOT / "scripts/windows/locks"


def pinned(name):
    return (LOCKS / name).read_text().splitlines()[1:]


def test_the_lock_has_each_library_that_is_required():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    versions = dict(line.split()[0].split("==") for line in pinned("libraries.txt"))
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["upnp"]):
        if not wanted.marker or wanted.marker.evaluate({"sys_platform": "win32"}):
            version = versions.get(canonicalize_name(wanted.name))
            assert version and version in wanted.specifier, f"For {wanted}, run scripts/windows/lock.py."


def test_each_line_is_one_version_with_its_hashes_and_no_address():
    for line in pinned("libraries.txt") + pinned("build-tools.txt"):
        assert re.fullmatch(r"[\w-]+==[\w.]+( --hash=sha256:[0-9a-f]{64})+", line)
    for line in pinned("python.txt"):
        assert re.fullmatch(r"\w+=[\w.]+=\w+ [0-9a-f]{64}", line)
