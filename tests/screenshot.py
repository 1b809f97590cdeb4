"""Make the README's picture: the real client, in a pseudo-terminal, at one moment of a fixed game.

python -m tests.screenshot [FILE.png]

It needs the dev extra and the font DejaVu Sans Mono.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tests.ui.terminal import Terminal

ROOT = Path(__file__).resolve().parent.parent


#: A seed, and how many moves have been played.
MOMENT = (30, 38)
WIDE, HIGH, MARGIN = 12, 24, 14
DARK, LIGHT = ("#d8d8d8", "#1c1c1c"), ("#202020", "#ffffff")
NAMED = {
    **{"brown": "#c4a000", "brightbrown": "#fce94f", "white": "#d3d7cf", "brightblack": "#555753"},
    **{"blue": "#3465a4", "red": "#cc0000", "cyan": "#06989a", "green": "#4e9a06"},
    **{"brightblue": "#729fcf", "brightred": "#ef2929", "brightcyan": "#34e2e2", "brightgreen": "#8ae234"},
    **{"brightwhite": "#ffffff", "black": "#000000"},
}
#: Terminals draw these themselves so that they join up. Left, top, right and bottom, in cells.
BLOCKS = {"█": (0, 0, 1, 1), "▀": (0, 0, 1, 0.5), "▄": (0, 0.5, 1, 1)}


def picture(screen, theme=DARK):
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 20) for weight in ("", "-Bold")]
    image = Image.new("RGB", (screen.columns * WIDE + 2 * MARGIN, screen.lines * HIGH + 2 * MARGIN), theme[1])
    pen = ImageDraw.Draw(image)
    for y in range(screen.lines):
        for x in reversed(range(screen.columns)):  # so that a wide character covers the next cell
            cell, left, top = screen.buffer[y][x], MARGIN + x * WIDE, MARGIN + y * HIGH
            colours = [
                default if name == "default" else NAMED.get(name, f"#{name}")
                for name, default in zip((cell.fg, cell.bg), theme, strict=True)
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


def main() -> None:
    target = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs" / "screen.png"
    with (
        tempfile.TemporaryDirectory() as home,
        Terminal(
            *MOMENT,
            home=home,
            size=(122, 42),
            python=("-m", "tests.ui.fake_session"),
            env={"PYTHONPATH": str(ROOT)},
        ) as terminal,
    ):
        terminal.expect("YOUR TURN")
        terminal.type("say That $50,000 was mine!\r")
        terminal.expect("Léa: That")
        terminal.press("right", "left", "enter", "enter", "down", "down", "enter")
        terminal.until(lambda: "Confirm" in terminal.text and terminal.painted)
        picture(terminal.screen).save(target, optimize=True)


if __name__ == "__main__":
    main()
