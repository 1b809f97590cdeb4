"""scripts/chicago, in a stand-in checkout whose project installs with no network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the scripts need a POSIX shell")

BACKEND = """
import pathlib, zipfile
def build_editable(folder, *_):
    if pathlib.Path("broken").exists():
        raise SystemExit("no compiler here")
    with open("installs", "a") as installs:
        installs.write("x")
    with zipfile.ZipFile(f"{folder}/game-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("p2p_chicago.py", "import sys; print('ran', *sys.argv[1:])")
        wheel.writestr("game-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: game\\nVersion: 1")
        wheel.writestr("game-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr("game-1.dist-info/RECORD", "")
    return "game-1-py3-none-any.whl"
"""


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "my games"
    shutil.copytree(Path(__file__).parents[1] / "scripts", root / "scripts")
    (root / "backend.py").write_text(BACKEND)
    (root / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    )
    (tmp_path / "link").symlink_to(root / "scripts" / "chicago")
    return root


def launch(checkout, python=sys.executable):
    environment = {"PATH": os.defpath, "PYTHON": str(python), "PIP_NO_INDEX": "1"}
    return subprocess.run([checkout.parent / "link", "demo"], env=environment, capture_output=True, text=True)


def test_through_a_link_it_sets_up_once_and_again_when_its_python_is_gone(checkout):
    (checkout / "broken").touch()
    failed = launch(checkout)
    assert (
        failed.returncode == 1 and "no compiler here" in failed.stderr and "says why above" in failed.stderr
    )

    (checkout / "broken").unlink()
    assert [launch(checkout).stdout for _ in range(2)] == ["ran demo\n"] * 2
    assert (checkout / "installs").read_text() == "x"

    for link in (checkout / ".venv" / "bin").glob("python*"):
        link.unlink()
        link.symlink_to(checkout / "removed")
    assert launch(checkout).stdout == "ran demo\n"


def test_a_python_that_was_asked_for_is_never_swapped_for_another(checkout):
    failed = launch(checkout, python="python2.9")
    assert failed.returncode == 1 and "PYTHON=python2.9 will not do" in failed.stderr
