"""The game explained: the rules with a worked example, the cards, and tips for the first turns."""

from typing import Literal

from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import CARDS, STREETS, Card, View
from p2p_chicago.rules.legality import plays
from p2p_chicago.text import Text
from p2p_chicago.ui.terminal.measure import text_width, wrap
from p2p_chicago.ui.wording.moves import card_name, short_money

Kind = Literal["heading", "text", "figure"]
#: A piece of help text: (its kind, a label in the left margin such as "1.", its text).
Passage = tuple[Kind, str, str]

#: What each card does. Each text must fit on one line of the smallest supported screen.
CARD_EFFECTS: dict[Card, Text] = {
    "bribe": Text("Give a free corner another number, 1 to 10."),
    "tipoff": Text("Swap an informant [0] of yours with any tile."),
    "detour": Text("Swap the numbers of two free corners."),
    "trade": Text("Swap a tile of yours with an equal one of theirs."),
    "launder": Text("Swap the rackets of two unsettled streets."),
    "overtime": Text("Take another turn next. Cannot be raided."),
    "raid": Text("Cancel their card when they play it."),
}
#: For each card, the message shown when it cannot be played on its holder's turn. Bribe can always be played.
CARD_OBSTACLES: dict[Card, Text] = {
    "tipoff": Text("Not now: you have no informant [0] on the board."),
    "detour": Text("Not now: no two free corners differ in number."),
    "trade": Text("Not now: no tile of theirs equals one of yours."),
    "launder": Text("Not now: no two open streets differ in money."),
    "overtime": Text("Not now: this is your last tile."),
    "raid": Text("Not now: it cancels a card when they play one."),
}
_SPOKEN_EFFECTS = CARD_EFFECTS | {"tipoff": Text("Swap an informant of yours, worth 0, with any tile.")}
STREET_NAMES = dict(
    zip(
        STREETS,
        (
            "Wells",
            "LaSalle",
            "Clark",
            "Dearborn",
            "State",
            "Wabash",
            "Lake",
            "Randolph",
            "Madison",
            "Monroe",
            "Adams",
            "Jackson",
        ),
        strict=True,
    )
)
TILE_NAMES = {3: Text("son"), 2: Text("lieutenant"), 1: Text("henchman"), 0: Text("informant")}

_TIPS: dict[str, tuple[Text, ...]] = {
    "card": (
        Text(
            "A turn is one card, then one tile. When a row or column is full, the higher sum takes its money."
            " If in doubt about your cards, discard one."
        ),
        Text(
            "Your tile will go on the lowest number. Bribe and Detour change the numbers, so they let you"
            " choose the place."
        ),
        Text(
            "Look for a rich street that is nearly full. Trade and Tip-off change its sums; Launder moves"
            " its money to a street that you lead."
        ),
    ),
    "place": (
        Text("Your tiles are [square]. Beside a street, [+1] means you lead it by 1."),
        Text("Keep strong tiles for rich streets; spend weak ones on lost streets."),
        Text("The lowest number left after your tile is where they must play next."),
    ),
    "reaction": (Text("You are asked even without a Raid, so that your hand stays secret."),) * 2,
    "wait": (
        Text(
            "Each row and column is a street with money on it. You fill them with tiles in turn, and the"
            " higher sum takes the money. The richer player wins."
        ),
    ),
    "start": (Text("Each henchman counts 1 for his row and column. Pick rich streets."),),
}
_SPOKEN_TIPS = _TIPS | {
    "card": (
        Text(
            "A turn is one card, then one tile. Each row and column is a street. Type hand to hear your"
            " cards, or help."
        ),
        *_TIPS["card"][1:],
    ),
    "place": (Text("Type the tile's value. To hear where the money is, type streets."), *_TIPS["place"][1:]),
}
TURNS_WITH_TIPS = 3


def card_effect(card: Card) -> str:
    """A card's name and what it does, worded for a screen reader: "worth 0" in place of "[0]"."""
    return _("{card}: {effect}", card=card_name(card), effect=_SPOKEN_EFFECTS[card])


def obstacle(view: View, card: Card) -> str:
    """Say why `card` cannot be played now; "" if it can, or if the player is not choosing a card."""
    position = view.position
    choosing = position.phase == "card" and position.mover == view.you
    return tr(CARD_OBSTACLES[card]) if choosing and not any(plays(position, card)) else ""


def topic(view: View) -> str:
    """The key in `_TIPS` for the player's next move; "" (no tip) if they can answer a card with a Raid."""
    return "" if view.position.pending and "raid" in view.hand else view.position.phase


def tip(about: str, turns_played: int, *, spoken: bool = False) -> str:
    tips = (_SPOKEN_TIPS if spoken else _TIPS).get(about, ())
    return _("Tip: {tip}", tip=tips[turns_played]) if turns_played < len(tips) else ""


def goal() -> str:
    return _("The richer player wins. A full row or column pays the higher sum of tiles.")


def legend() -> list[str]:
    """A short key to the board's symbols. Each line must fit beside the board on the smallest screen."""
    return [
        _("[2] your tile, (2) theirs."),
        _("A bare 4 is a free corner."),
        _("[+1] you lead a street by 1."),
    ]


def signs() -> list[Passage]:
    """The help section that explains every symbol on the board."""
    meanings = {
        "[2] (2)": _("Your tile, and theirs. A bare number is a free corner."),
        "<5> {6}": _("Where your tile is due, and theirs. In colour, yours is gold and theirs pink."),
        "[+2]": _("Beside a racket: you lead that street by 2. (+2) is their lead, and = is level."),
        "!": _("The street is one tile from paying."),
        "[20k]": _("A street that you took; (20k) is theirs, and -20k- was tied."),
        "► ◄ • •": _("The cursor, and the other legal targets."),
        "═ ═  *": _("What a move would change, and what the last turn changed."),
        "▲ ▼": _("A move helps you, or costs you. Being ahead counts money and the streets that you lead."),
        "[30k] -": _("Under the players: how much more makes the win certain; - if nothing can."),
        "+1": _("After a name: Overtime, so another turn follows this one."),
    }
    return [heading(_("On the board")), *(passage(means, sign.ljust(9)) for sign, means in meanings.items())]


def heading(title: str) -> Passage:
    return "heading", "", title


def passage(text: str, label: str = "") -> Passage:
    return "text", label, text


def rules(*, spoken: bool = False) -> list[Passage]:
    effects = _SPOKEN_EFFECTS if spoken else CARD_EFFECTS
    return [
        heading(_("The aim")),
        passage(
            _(
                "Tony and Tino, the Godfather's two sons, fight over a district of Chicago. Its 6 columns"
                " (a to f) and 6 rows (1 to 6) are 12 streets, each with a racket worth money. The richer"
                " son at the end is the new boss."
            )
        ),
        heading(_("A turn")),
        passage(_("Play one card, or discard one face down. Then draw back up to three."), "1."),
        passage(_("Your opponent may answer a played card with a Raid, which cancels it."), "2."),
        passage(_("Place one of your two face-up tiles on a free corner with the lowest number."), "3."),
        passage(
            _(
                "A street that is now full is settled: the higher sum of tiles takes its racket. On equal"
                " sums nobody does. The game ends when all 36 corners are taken."
            ),
            "4.",
        ),
        heading(_("Your crew")),
        *(_crew_in_words() if spoken else _crew_in_signs()),
        heading(_("The cards")),
        *(passage(tr(effects[card]), card_name(card).ljust(12)) for card in CARDS),
        passage(
            _(
                "Swaps move tiles that are on the board, even on a settled street, but money once won stays"
                " won. Against a person, you are asked about a Raid even without one, so your hand stays"
                " secret."
            )
        ),
        heading(_("Credit")),
        passage(
            _(
                "Tony & Tino is a board game by Bruno Cathala (Descartes, 2002). This program is unofficial;"
                " the card names and the mix of the deck are its own."
            )
        ),
    ]


def _crew_in_words() -> list[Passage]:
    return [
        passage(
            _(
                "One son worth 3, three lieutenants worth 2, eleven henchmen worth 1 and three informants"
                " worth 0. Six henchmen start on the board; the rest turn up from a pile that nobody has"
                " seen. A corner is named by its two streets, as in c4; a free one bears a number."
            )
        ),
        heading(_("An example")),
        passage(
            _(
                "Street 3, $30,000, they lead 3 to 2, 1 free. That corner bears the lowest number on the"
                " board, so your tile goes there. With your 2 you take the money, 4 to 3. With your 1 it is"
                " lost to both of you, 3 to 3."
            )
        ),
        passage(
            _(
                "Only a 0 to place? First play Trade, and swap your 1 from another street with their 1 on"
                " this one. You now lead 3 to 2, and the 0 is enough, unless they raid."
            )
        ),
    ]


def _crew_in_signs() -> list[Passage]:
    return [
        passage(
            _(
                "One son (worth 3), three lieutenants (2), eleven henchmen (1) and three informants (0). Six"
                " henchmen start on the board; the rest turn up from a pile that nobody has seen. Your tiles"
                " are [square] and theirs are (round). A bare number is a free corner."
            )
        ),
        heading(_("An example")),
        ("figure", "", "       a     b     c     d     e     f"),
        ("figure", "", f"  3   [1]───(2)───[1]─── 4 ───(1)───[0]   {short_money(30_000)} (+1)!"),
        passage(
            _(
                "Street 3 is worth $30,000 and you trail 2 to 3. Its last free corner, d3, bears the lowest"
                " number on the board, so your tile goes there. Place a [2] and you take the money, 4 to 3."
                " Place a [1] and it is lost to both of you, 3 to 3."
            )
        ),
        passage(
            _(
                "Only a [0] to place? First play Trade, and swap a [1] of yours from another street with the"
                " (1) on e3. You now lead 3 to 2, and the [0] is enough, unless they raid."
            )
        ),
    ]


def typing() -> list[Passage]:
    return [
        heading(_("Typed moves")),
        passage(_("place 2 c4 (the tile, then the corner), discard bribe, allow, raid, start c4")),
        passage(_("bribe c4 1, tipoff a1 d5, detour b2 e6, trade a1 d5, launder c 4, overtime")),
    ]


def lay_out(passages: list[Passage], room: int) -> list[tuple[Kind, str]]:
    """Wrap the passages to `room` columns, with blank lines between paragraphs but not between list items."""
    lines: list[tuple[Kind, str]] = []
    for before, (kind, label, text) in zip([heading(""), *passages], passages, strict=False):
        if lines and (
            kind == "heading" or not (before[0] == "heading" or kind == "figure" or (label and before[1]))
        ):
            lines.append(("text", ""))
        margin = f"{label} " if label else ""
        for row in (text,) if kind == "figure" else wrap(text, room - len(margin)):
            lines.append((kind, margin + row))
            margin = " " * len(margin)
    return lines


def printed(passages: list[Passage]) -> list[str]:
    return [line.upper() if kind == "heading" else line for kind, line in lay_out(passages, text_width())]


def said(passages: list[Passage]) -> list[str]:
    """The passages for a screen reader: one unwrapped line each, since it pauses at every line break."""

    def labelled(label: str, text: str) -> str:
        return _("{card}: {effect}", card=label, effect=text) if label[-1:].isalpha() else f"{label} {text}"

    return [labelled(label.strip(), text).strip() for _kind, label, text in passages]


def in_full(*, spoken: bool = False) -> list[str]:
    """The rules, and how to type moves."""
    return (said if spoken else printed)([*rules(spoken=spoken), *typing()])
