"""What each style looks like with 256 colours, with 16 and with none.

The screen paints its own background, since no colour can be read on all those that terminals have.
No meaning rests on colour alone.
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
    "selected": ("reverse", "reverse", "reverse"),
    # The skyline.
    "night": ("#bcbcbc bg:#1c1c1c", "ansigray bg:ansiblack", ""),
    "tower": ("#444444 bg:#303030", "ansibrightblack bg:ansibrightblack", ""),
    "tower-pale": ("#585858 bg:#444444", "ansibrightblack bg:ansibrightblack", ""),
    "window": ("#af875f", "ansiyellow", ""),
    # The district.
    "lane": ("#6c6c6c", "ansibrightblack", ""),
    "lowest": ("#ffd75f bold underline", "ansibrightyellow bold underline", "bold underline"),
    "near-recent": ("#5fafff", "ansibrightcyan", ""),
    "far-recent": ("#ff8787", "ansibrightred", ""),
    "near-edge": ("#005faf", "ansiblue", ""),
    "far-edge": ("#af0000", "ansired", ""),
    "near-faded": ("#5f87d7", "ansicyan", ""),
    "far-faded": ("#d75f5f", "ansibrightred", ""),
    "target": ("#ffffff bg:#6c6c6c bold", "ansiblack bg:ansigray", "bold underline"),
    "target-edge": ("#6c6c6c", "ansigray", ""),
    "cursor-edge": ("#ffd75f", "ansibrightyellow", ""),
    "mark": ("#ffd75f bold", "ansibrightyellow bold", "bold"),
    "changed": ("underline bold", "underline bold", "underline bold"),
}


def resolve(style: str, colours: Colours) -> str:
    """A canvas style in prompt_toolkit's terms."""
    column = (256, 16, 0).index(colours)
    return " ".join(_STYLES[name][column] for name in ("ground", *style.split())).strip()
