"""The "How to play" page, which the `?` key opens."""

from p2p_chicago.language.i18n import _
from p2p_chicago.ui.game.typed_line import commands_help
from p2p_chicago.ui.screen.toolkit.canvas import Canvas
from p2p_chicago.ui.screen.toolkit.dialogs import TextPage
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.wording import rules_guide
from p2p_chicago.ui.wording.rules_guide import heading, passage

#: The commands that the help lists as words to type, since they have no shortcut key.
_TYPED = ("say", "rematch", "replay", "analyse", "share", "resign", "quit")


def how_to_play(stack: PageStack) -> TextPage:
    keys = [
        (_("Arrows"), _("Move among the legal choices. The mouse does the same.")),
        (_("Enter"), _("Choose. The board shows the effect before you confirm.")),
        (_("Esc"), _("Back out of a choice, or open the menu.")),
        ("!", _("Raid, when you are asked about a card. Enter allows it.")),
        (_("Tab"), _("Show the hidden tiles and the cards seen, or complete a word.")),
        ("*", _("A hint, against the computer. A win then does not count.")),
        (_("PgUp"), _("Read the whole log.")),
        ("Ctrl-Z", _("Undo, in practice or while your friend is away.")),
        ("Ctrl-P", _("The line that you typed before. Editing keys work as in a shell.")),
        ("Ctrl-C", _("Leave. The game is saved, and can be resumed.")),
    ]
    passages = [
        *rules_guide.rules(),
        heading(_("Keys")),
        *(passage(does, key.ljust(9)) for key, does in keys),
        *rules_guide.signs(),
        *rules_guide.typing(),
        *commands_help(_TYPED),
    ]
    return TextPage.of(stack, _("How to play"), passages)


def draw_legend(canvas: Canvas, legend: list[str]) -> None:
    """Draw as much of the legend as fits."""
    for y, line in enumerate(legend):
        canvas.put(0, y, line)
