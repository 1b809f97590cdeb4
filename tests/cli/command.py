import subprocess
import sys

from p2p_chicago.storage.documents import save
from p2p_chicago.storage.home import Home, IdentityFile
from tests.pair import IDENTITIES


def home_of(seat):
    """The test's data folder, given the key of that seat of a `Pair`."""
    home, identity = Home.find(), IDENTITIES[seat]
    save(
        home.disk,
        home.folder / "identity.json",
        IdentityFile(private=identity.seed().hex(), public=identity.key),
    )
    return home


def chicago(*arguments, **options):
    """Run the real command with no terminal, and check that it shows no traceback and no escape code."""
    options.setdefault("input", b"")
    done = subprocess.run(
        [sys.executable, "-m", "p2p_chicago", *map(str, arguments)], capture_output=True, **options
    )
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    assert "Traceback" not in done.stderr and "\x1b" not in done.stdout + done.stderr, done.stderr
    return done
