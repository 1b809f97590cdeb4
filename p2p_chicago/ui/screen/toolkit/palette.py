"""What each style looks like with 256 colours, with 16 and with none.

The game paints its own dark background, because no text colour is readable on both light and dark terminals.
Whatever a colour tells the player, a sign or a word tells too.
"""

from typing import Literal

Colours = Literal[256, 16, 0]

_STYLES: dict[str, tuple[str, str, str]] = {
    "ground": ("#e4e4e4 bg:#1c1c1c", "ansigray bg:ansiblack", ""),
    "strong": ("bold", "bold", "bold"),
    "dim": ("#9e9e9e", "", ""),
    "rule": ("#808080", "ansibrightblack", ""),
    "gold": ("#d7af5f", "ansibrightyellow", ""),
    "good": ("#5fd787", "ansibrightgreen", ""),
    "warning": ("#ff8700 bold", "ansibrightred bold", "bold"),
    "near": ("#5fafff", "ansibrightcyan", ""),
    "far": ("#ff8787", "ansibrightred", ""),
    "near-tile": ("#ffffff bg:#005faf bold", "ansiwhite bg:ansiblue bold", "bold"),
    "far-tile": ("#ffffff bg:#af0000 bold", "ansiwhite bg:ansired bold", ""),
    "bar": ("#d0d0d0 bg:#303030", "ansigray bg:ansiblack", ""),
    "brand": ("#ffd75f bold", "ansibrightyellow bold", "bold"),
    "alarm": ("#000000 bg:#ff8700 bold", "ansiwhite bg:ansired bold", "reverse bold"),
    "call": ("#000000 bg:#ffd75f bold", "ansiblack bg:ansibrightyellow", "reverse bold"),
    "button": ("#eeeeee bg:#585858", "ansiblack bg:ansigray", "underline"),
    "cursor": ("#000000 bg:#ffd75f bold", "ansiblack bg:ansibrightyellow nobold", "reverse bold"),
    "light-button": ("#d0d0d0 bg:#303030", "underline", "underline"),
    "selected": ("reverse", "reverse", "reverse"),
    # The city skyline behind the title.
    "night": ("#bcbcbc bg:#1c1c1c", "ansigray bg:ansiblack", ""),
    "tower": ("#444444 bg:#303030", "ansibrightblack bg:ansibrightblack", ""),
    "tower-pale": ("#585858 bg:#444444", "ansibrightblack bg:ansibrightblack", ""),
    "window": ("#af875f", "ansiyellow", ""),
    # The board. "near" styles are for the viewer's side, and "far" styles for the opponent's.
    "lane": ("#6c6c6c", "ansibrightblack", ""),
    "road": ("#444444", "ansibrightblack", ""),
    "near-road": ("#005f87", "ansiblue", ""),
    "far-road": ("#870000", "ansired", ""),
    "quiet": ("#8a8a8a", "", ""),
    # Corners that are about to get a tile: gold for the viewer's tile, pink for the opponent's. "due"
    # (bright) is for the very next tile, and "next" (darker) for the tiles after it.
    "near-due": ("#000000 bg:#ffd75f bold", "ansiblack bg:ansibrightyellow", "reverse bold"),
    "far-due": ("#000000 bg:#ffafd7 bold", "ansiblack bg:ansibrightmagenta", "reverse bold"),
    "near-next": ("#ffffaf bg:#5f5f00 bold", "ansibrightyellow bold underline", "bold underline"),
    "far-next": ("#ffffff bg:#875f87 bold", "ansibrightmagenta bold underline", "bold underline"),
    "near-due-edge": ("#ffd75f", "ansibrightyellow", ""),
    "far-due-edge": ("#ffafd7", "ansibrightmagenta", ""),
    "near-next-edge": ("#5f5f00", "ansiblack", ""),
    "far-next-edge": ("#875f87", "ansiblack", ""),
    "near-lit": ("#000000 bg:#87d7ff bold", "ansiblack bg:ansibrightcyan", "reverse bold"),
    "far-lit": ("#000000 bg:#ff8787 bold", "ansiblack bg:ansibrightred", "reverse bold"),
    "near-lit-edge": ("#87d7ff", "ansibrightcyan", ""),
    "far-lit-edge": ("#ff8787", "ansibrightred", ""),
    "lit": ("#000000 bg:#ffffff bold", "ansiblack bg:ansiwhite", "reverse bold"),
    "lit-edge": ("#ffffff", "ansiwhite", ""),
    "near-edge": ("#005faf", "ansiblue", ""),
    "far-edge": ("#af0000", "ansired", ""),
    "near-faded": ("#5f87d7", "ansicyan", ""),
    "far-faded": ("#d75f5f", "ansibrightred", ""),
    "mark": ("#ffd75f bold", "ansibrightyellow bold", "bold"),
    "changed": ("underline bold", "underline bold", "underline bold"),
    "target": ("#ffffff bold", "ansiwhite bold", "bold"),
}


def resolve(style: str, colours: Colours) -> str:
    """Turn palette names, such as "gold strong", into a prompt_toolkit style string."""
    column = (256, 16, 0).index(colours)
    return " ".join(_STYLES[name][column] for name in ("ground", *style.split())).strip()
