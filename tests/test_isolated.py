"""Runs each file of `tests/isolated` in a new network namespace, which has loopback and no route out."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
UNSHARE = ("unshare", "--map-root-user", "--net")
FILES = sorted(set(ROOT.glob("tests/isolated/*.py")) - {ROOT / "tests/isolated/conftest.py"})


@pytest.mark.timeout(600)  # a whole file of tests, each with its own limit
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_with_no_route_out(file, tmp_path):
    if not shutil.which(UNSHARE[0]) or subprocess.run([*UNSHARE, "true"], check=False).returncode:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no network namespaces here")
    options = ("-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'inside'}")
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-m", "pytest", file, *options], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
