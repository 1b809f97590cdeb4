"""What the web page explains to a friend who has never seen the game."""

from contextlib import suppress
from html import escape
from importlib import metadata

from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import CARDS, STANDARD, Ruleset
from p2p_chicago.ui.web.markup import html
from p2p_chicago.ui.wording.moves import Perspective, card_name, short_money, tell_ruleset
from p2p_chicago.ui.wording.rules_guide import CARD_EFFECTS


def legend(perspective: Perspective, ruleset: Ruleset) -> str:
    near, far = (perspective.names[son] for son in perspective.sons)
    cards = [card for card in CARDS if ruleset.deck.count(card)]
    rules = [
        _("A turn is one card, then one tile.") if cards else _("A turn is one tile."),
        _(
            "Each row and column is a street. When it is full, the higher sum of tiles takes its racket; on a"
            " tie nobody does. The richer player wins."
        ),
        *(tell_ruleset(ruleset) if ruleset != STANDARD else ()),
    ]
    whose = _(
        "{name}'s tile, written {tile}. A player places one of the two under their name.",
        name=near,
        tile="[2]",
    )
    signs = [
        ("tile near", "2", whose),
        ("tile far", "2", _("{name}'s tile, written {tile}.", name=far, tile="(2)")),
        ("free lowest", "4", _("A free corner. The next tile goes on the lowest number, in gold.")),
        (
            "free marked",
            "7",
            _("An outline shows what the move changed."),
        ),
        ("racket", short_money(20_000), _("A street's racket: the money to be won.")),
        ("sums", "3:1", _("Its sums so far, {name}'s first.", name=near)),
        (
            "racket near",
            short_money(20_000),
            _("Paid, in the winner's colour, or struck out on a tie. That stands even if its tiles move."),
        ),
    ]
    rows = [(f'<span class="{style}">{html(sign)}</span>', meaning) for style, sign, meaning in signs]
    rows += [(html(card_name(card)), tr(CARD_EFFECTS[card])) for card in cards]
    terms = "".join(f"<dt>{term}</dt><dd>{html(meaning)}</dd>" for term, meaning in rows)
    return f"<p>{html(' '.join(rules))}</p><dl>{terms}</dl>"


def how_to_get_it() -> str:
    if not (home := _homepage()):
        return html(_("For the program, to check this game or to play one, ask whoever sent you this page."))
    words = _("To check this game or to play one, get the program from its home:")
    return f'{html(words)} <a href="{escape(home)}" rel="noreferrer">{escape(home)}</a>'


def _homepage() -> str | None:
    """The project's web address (`Homepage` under `[project.urls]` in pyproject.toml), or None."""
    with suppress(metadata.PackageNotFoundError):
        for entry in metadata.metadata("p2p-chicago").get_all("Project-URL") or ():
            label, _comma, address = str(entry).partition(",")
            if label.lower() == "homepage":
                return address.strip()
    return None
