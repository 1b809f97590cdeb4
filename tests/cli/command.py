import subprocess
import sys


def chicago(*arguments, **options):
    """Run the real command with no terminal, and check that it shows no traceback and no escape code."""
    options.setdefault("input", b"")
    done = subprocess.run(
        [sys.executable, "-m", "p2p_chicago", *map(str, arguments)], capture_output=True, **options
    )
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    assert "Traceback" not in done.stderr and "\x1b" not in done.stdout + done.stderr, done.stderr
    return done
