"""The real program in a pseudo-terminal, with pyte to see what a player would."""

import os
import re
import termios
import time

import pexpect
import pyte

from tests.launcher import CHICAGO, PATIENCE, command

KEYS = {
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
    "enter": "\r",
    "escape": "\x1b",
    "tab": "\t",
    "end": "\x1b[F",
    "pageup": "\x1b[5~",
    "pagedown": "\x1b[6~",
    "ctrl-c": "\x03",
    "ctrl-z": "\x1a",
}
LEAVE_SCREEN = b"\x1b[?1049l"
_INHERITED = ("PATH", "PYTHONPATH", "SYSTEMROOT", "TMPDIR", "COVERAGE_PROCESS_CONFIG")


class Terminal:
    def __init__(self, *arguments, home, size=(80, 24), env=None, program=CHICAGO):
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"TERM": "xterm-256color", "LANG": "C.UTF-8", "CHICAGO_HOME": str(home), **(env or {})}
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        #: Every byte that the program has written.
        self.output = b""
        executable, *words = command(*arguments, program=program)
        self.process = pexpect.spawn(executable, words, env=environment, dimensions=size[::-1])
        self.process.delaybeforesend = None
        self.ended = False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    @property
    def lines(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return ["".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def painted(self):
        """Whether the last frame has all arrived, on a page with a line to type on."""
        return not self.screen.cursor.hidden

    def read(self, seconds=0.02):
        """Take what has been written, until the program pauses."""
        try:
            while True:
                data = self.process.read_nonblocking(1 << 16, seconds)
                self.output += data
                self._stream.feed(data)
                seconds = 0.003
        except pexpect.TIMEOUT:
            pass
        except pexpect.EOF:
            self.ended = True

    def until(self, condition, what="the condition"):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert not self.ended, f"The program ended before {what}:\n{self.text}\n{self.after_screen()}"
            assert time.monotonic() < deadline, f"No sign of {what}:\n{self.text}"
            self.read()
        return found

    def expect(self, pattern):
        return self.until(lambda: re.search(pattern, self.text), repr(pattern))

    def type(self, text):
        self.process.send(text.encode())

    def press(self, *keys):
        self.type("".join(KEYS[key] for key in keys))

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def click(self, x, y):
        self.type(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")

    def find(self, pattern):
        """The column and row of the last match on the screen."""
        self.expect(pattern)
        return [
            (found.start(), y) for y, line in enumerate(self.lines) for found in re.finditer(pattern, line)
        ][-1]

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.process.setwinsize(rows, columns)

    def wait(self):
        """The exit status."""
        self.until(lambda: self.ended, "the end of the program")
        self.process.wait()
        return self.process.exitstatus

    def after_screen(self):
        """The text that is left on the terminal."""
        left = self.output.rpartition(LEAVE_SCREEN)[2].decode(errors="replace")
        return re.sub(r"\x1b\[[0-9;?]*[ -/]?[@-~]|\x1b\][^\x07]*\x07|\r", "", left)

    def restored(self):
        """Whether every mode that the program switched on is off again."""
        modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.output))
        local = termios.tcgetattr(self.process.child_fd)[3]
        return (
            all(modes.get(mode, b"l") == b"l" for mode in (b"1049", b"1000", b"1003", b"1006", b"2004"))
            and all(modes.get(mode, b"h") == b"h" for mode in (b"7", b"25"))
            and bool(local & termios.ECHO and local & termios.ICANON)
        )
