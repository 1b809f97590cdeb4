"""Draws the player's hand: as a list in a small window, and as framed cards in a larger one."""

from collections.abc import Hashable

from p2p_chicago.language.i18n import _, tr
from p2p_chicago.rules import Card, View
from p2p_chicago.rules.pieces import HAND_SIZE
from p2p_chicago.ui.screen.move_picker import CardPick
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.screen.toolkit.page import Page
from p2p_chicago.ui.terminal.measure import width
from p2p_chicago.ui.wording.moves import card_name, short_money
from p2p_chicago.ui.wording.rules_guide import CARD_EFFECTS, obstacle

_SWAP: Span = ("dim", " ←→ ")
_NAME = 11


def _picture(card: Card) -> list[Span]:
    pictures: dict[Card, list[Span]] = {
        "bribe": [("", "9"), ("dim", " → "), ("gold strong", "1")],
        "tipoff": [("near-tile", "[0]"), _SWAP, ("far-tile", "(3)")],
        "detour": [("gold strong", "2"), _SWAP, ("", "8")],
        "trade": [("near-tile", "[1]"), _SWAP, ("far-tile", "(1)")],
        "launder": [("near", short_money(10_000)), _SWAP, ("far", short_money(50_000))],
        "overtime": [("near-tile", "[1]"), ("dim", " + "), ("near-tile", "[2]")],
        "raid": [("warning", "! ! !")],
    }
    return pictures[card]


def _caption(view: View, card: Card) -> Span:
    """A card's caption: its effect, or why it cannot be played. The caption is dim unless playable now."""
    position = view.position
    reason = obstacle(view, card)
    in_time = position.phase == ("reaction" if card == "raid" else "card")
    lit = position.actor == view.you and in_time and not reason
    return "" if lit else "quiet", reason or tr(CARD_EFFECTS[card])


def _is_put_aside(view: View, picked: Hashable) -> bool:
    """Whether to show the cards' names without their effects.

    The effects are shown only while the player is choosing a card, or is waiting for the opponent.
    """
    position = view.position
    choosing = position.phase == "card" and picked is None
    return view.you in (position.mover, position.actor) and not choosing


def draw_hand(page: Page, canvas: Canvas, view: View, picked: Hashable) -> None:
    if not view.position.ruleset.deck.cards():
        return
    hand = view.hand
    if canvas.height > 1 + HAND_SIZE and hand:
        size = (canvas.width + 1) // HAND_SIZE
        for slot, card in enumerate(hand):
            _draw_card(page, canvas.area(slot * size, 1, size - 1), card, slot, picked, _caption(view, card))
        return
    canvas.rule(0)
    if not hand:
        canvas.put(1, 1, _("You have no cards left"), "quiet")
    if _is_put_aside(view, picked):
        x = canvas.put(0, 2, _("Your cards:") if hand else "", "quiet") + 1
        for slot, card in enumerate(hand):
            held = CardPick(slot, discard=True)
            held = held if held == picked else CardPick(slot)
            end = _button(page, canvas, x, 2, held, card_name(card), picked, _caption(view, card)[0])
            canvas.hit_box(held, x, 2, end - x)
            x = end + 1
        return
    discard = _("Discard")
    end = min(canvas.width, 82) - width(discard) - 2
    for slot, card in enumerate(hand):
        y = 1 + slot
        style, caption = _caption(view, card)
        canvas.hit_box(CardPick(slot), 0, y, end - 1)
        x = _button(page, canvas, 0, y, CardPick(slot), card_name(card).ljust(_NAME), picked, style)
        canvas.put(x, y, caption, style)
        if CardPick(slot, discard=True) in (*page.options(), picked):
            _button(page, canvas, end, y, CardPick(slot, discard=True), discard, picked)


def _draw_card(page: Page, canvas: Canvas, card: Card, slot: int, picked: Hashable, caption: Span) -> None:
    style, text = caption
    lit = any(isinstance(held, CardPick) and held.slot == slot for held in (picked, page.cursor))
    inside = canvas.box("gold" if lit else "road" if style else "rule")
    canvas.put(2, 0, f" {card_name(card)} ", style or "strong")
    canvas.hit_box(CardPick(slot), 0, 0, canvas.width, canvas.height)
    picture = _picture(card)
    left = canvas.width - 4 - sum(width(text) for _style, text in picture)
    if left > _NAME + 4 and not style:
        canvas.spans(left, 0, [("", " "), *picture, ("", " ")])
    inside.paragraph(0, text, style)
    x = 0
    for held, label in ((CardPick(slot), _("Play")), (CardPick(slot, discard=True), _("Discard"))):
        if held in (*page.options(), picked):
            _button(page, inside, x, inside.height - 1, held, label, picked)
        x += width(label) + 3


def _button(
    page: Page, canvas: Canvas, x: int, y: int, held: CardPick, label: str, picked: Hashable, style: str = ""
) -> int:
    if held == picked:
        return canvas.put(x, y, f"═{label}═", "gold strong") + 1
    if held in page.options():
        return page.button(canvas, x, y, held, label, "light-button")
    return canvas.put(x, y, f" {label} ", style or "strong") + 1
