"""Make the README's recording: two turns of a fixed game between two real processes, on Léa's screen.

python -m tests.screenshot [FILE.gif]

It needs the dev extra and the font DejaVu Sans Mono.
"""

import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from p2p_chicago.storage.data_folder import Home, IdentityFile
from p2p_chicago.storage.versioned_json import save
from tests.net.parts import LOOPBACK
from tests.pair import IDENTITIES, NAMES, SoundPair
from tests.stored import store
from tests.ui.terminal import Terminal

ROOT = Path(__file__).resolve().parent.parent
LARGEST_FILE = 500_000

#: The game, and how many of its moves are played before the recording begins.
SEED = 256
MOVES = 19
#: A page ignores Enter for a moment after it changes.
SETTLING_SECONDS = 0.6

WIDE = 12
HIGH = 24
MARGIN = 14
#: The default ink and paper.
THEME = ("#d8d8d8", "#1c1c1c")
NAMED = {
    **{"brown": "#c4a000", "brightbrown": "#fce94f", "white": "#d3d7cf", "brightblack": "#555753"},
    **{"blue": "#3465a4", "red": "#cc0000", "cyan": "#06989a", "green": "#4e9a06"},
    **{"brightblue": "#729fcf", "brightred": "#ef2929", "brightcyan": "#34e2e2", "brightgreen": "#8ae234"},
    **{"brightwhite": "#ffffff", "black": "#000000"},
}
#: Terminals draw these themselves so that they join up. Left, top, right and bottom, in cells.
BLOCKS = {"█": (0, 0, 1, 1), "▀": (0, 0, 1, 0.5), "▄": (0, 0.5, 1, 1)}


def picture(screen):
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 20) for weight in ("", "-Bold")]
    image = Image.new("RGB", (screen.columns * WIDE + 2 * MARGIN, screen.lines * HIGH + 2 * MARGIN), THEME[1])
    pen = ImageDraw.Draw(image)
    for y in range(screen.lines):
        for x in reversed(range(screen.columns)):  # so that a wide character covers the next cell
            cell, left, top = screen.buffer[y][x], MARGIN + x * WIDE, MARGIN + y * HIGH
            colours = [
                default if name == "default" else NAMED.get(name, f"#{name}")
                for name, default in zip((cell.fg, cell.bg), THEME, strict=True)
            ]
            ink, paper = colours[::-1] if cell.reverse else colours
            pen.rectangle((left, top, left + WIDE - 1, top + HIGH - 1), paper)
            if block := BLOCKS.get(cell.data):
                x0, y0, x1, y1 = block
                pen.rectangle(
                    (left + x0 * WIDE, top + y0 * HIGH, left + x1 * WIDE - 1, top + y1 * HIGH - 1), ink
                )
            else:
                pen.text((left, top), cell.data, ink, fonts[cell.bold and cell.data[:1] < "─"])
            if cell.underscore:
                pen.line((left, top + HIGH - 2, left + WIDE, top + HIGH - 2), ink)
    return image


class Recording:
    def __init__(self, terminal):
        self._terminal = terminal
        self._frames = []
        self._milliseconds = []

    def hold(self, pattern, seconds):
        """Wait for the screen to show `pattern`, and keep it in the recording for that long."""
        self._terminal.expect(pattern)
        time.sleep(SETTLING_SECONDS)
        self._terminal.read()
        self._frames.append(picture(self._terminal.screen))
        self._milliseconds.append(round(seconds * 1000))

    def press(self, key, pattern, seconds):
        self._terminal.press(key)
        self.hold(pattern, seconds)

    def pick(self, place, pattern, seconds):
        """Point at it, so that the cursor is seen there, and click."""
        x, y = place
        self._terminal.type(f"\x1b[<35;{x + 1};{y + 1}M")
        self.hold("", 0.7)
        self._terminal.click(x, y)
        self.hold(pattern, seconds)

    def save(self, path):
        """The frames share one palette, so that each stores only the pixels that changed."""
        width, height = self._frames[0].size
        strip = Image.new("RGB", (width, height * len(self._frames)))
        for number, frame in enumerate(self._frames):
            strip.paste(frame, (0, number * height))
        palette = strip.quantize(127, Image.Quantize.FASTOCTREE)
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self._frames)
        first.save(path, "GIF", save_all=True, append_images=rest, duration=self._milliseconds, loop=0)


def folder_of(seat, pair, scratch):
    """That player's data folder, with the game in it, unfinished."""
    home = Home(Path(scratch, seat))
    identity = IDENTITIES[seat]
    home.change_settings(name=NAMES[seat], turns_played=100)
    save(home.disk, home.folder / "identity.json", IdentityFile(identity.seed().hex(), identity.key))
    store(home, pair, seat)
    return home.folder


def corner(terminal, name):
    column, row = name
    return terminal.find(rf"(?<=   ){column}(?=   )")[0], terminal.find(rf"(?m)^ {row} ")[1]


def perform(lea, tom):
    recording = Recording(lea)
    recording.hold("YOUR TURN", 2.5)
    recording.pick(lea.find(r"Trade(?=.*Discard)"), "Your cards", 1)
    recording.pick(corner(lea, "c2"), "", 0.7)
    recording.pick(corner(lea, "d6"), "Confirm", 3)
    recording.press("enter", "WAIT", 1)
    tom.expect("Léa plays Trade: the tiles on c2 and d6")
    tom.type("allow\r")
    recording.hold("YOUR TURN", 1.5)
    recording.pick(lea.find(r"\[2\] lieutenant"), "", 0.7)
    recording.pick(corner(lea, "d2"), "Confirm", 2.5)
    recording.press("enter", "Léa takes street d", 2)
    tom.type("say That $50,000 was mine!\r")
    recording.hold("Tom: That", 1.5)
    tom.type("trade c2 e6\r")
    recording.hold("REACT", 3)
    recording.pick(lea.find(r"Raid \(!\)"), "WAIT", 1.5)
    tom.expect("Léa raids")
    tom.type("place 2 c6\r")
    recording.hold("YOUR TURN", 3)
    return recording


def main():
    target = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs" / "screen.gif"
    pair = SoundPair(SEED).play(
        lambda pair: pair.ledger.turn[1] == "decide" and len(pair.ledger.recap().history) == MOVES
    )
    with tempfile.TemporaryDirectory() as scratch:
        host, guest = (folder_of(seat, pair, scratch) for seat in ("host", "guest"))
        with Terminal("host", "--bind", LOOPBACK, "--port", 0, "--yes", home=host) as lea:
            address = lea.expect(rf"{LOOPBACK}:\d+")[0]
            with Terminal("join", address, "--yes", "--plain", home=guest) as tom:
                perform(lea, tom).save(target)
    assert target.stat().st_size < LARGEST_FILE, f"{target} is too large for a README"


if __name__ == "__main__":
    main()
