"""The move that the player is choosing, and how the board, cards and prompt are drawn meanwhile."""

from collections.abc import Hashable, Iterable

from msgspec import Struct

from p2p_chicago.language.i18n import _, tr
from p2p_chicago.language.typed_moves import read_targets
from p2p_chicago.rules import (
    CORNERS,
    Allow,
    Corner,
    Discard,
    Move,
    Overtime,
    Place,
    Position,
    Raid,
    View,
    card_spent,
)
from p2p_chicago.ui.game.session_runner import Future
from p2p_chicago.ui.game.session_view import SessionView
from p2p_chicago.ui.game.typed_line import read_command, spelt
from p2p_chicago.ui.screen.draw.board import Marks
from p2p_chicago.ui.screen.draw.hand import draw_hand
from p2p_chicago.ui.screen.draw.panels import LABELLED, VERDICTS, Panels, recent
from p2p_chicago.ui.screen.draw.victory import verdict_label
from p2p_chicago.ui.screen.move_picker import CardPick, Composer, ValuePick
from p2p_chicago.ui.screen.pages.board_page import BoardPage
from p2p_chicago.ui.screen.toolkit.canvas import Span
from p2p_chicago.ui.screen.toolkit.page import draw_keys
from p2p_chicago.ui.terminal.measure import width
from p2p_chicago.ui.wording.moves import Perspective, card_name, foresee, tell_played, touched
from p2p_chicago.ui.wording.need_to_win import tell_out_of_reach
from p2p_chicago.ui.wording.outlook import Outlook
from p2p_chicago.ui.wording.results import tell_decided
from p2p_chicago.ui.wording.rules_guide import TILE_NAMES, TURNS_WITH_TIPS, tip, topic

CONFIRM = "confirm"
BACK = "back"
LEAVE = "leave"


class Decision(Struct):
    view: View
    composer: Composer
    answer: Future[Move]
    #: Each legal move as the player would type it, worked out once and not at every key.
    spellings: list[str]
    hint: str = ""
    hinted: Move | None = None
    #: Whether the option under the cursor is previewed on the board even before the cursor has moved.
    previews_at_once: bool = True
    #: The corner that the player chose for the next tile, when several are allowed (see `aims`).
    aimed: Corner | None = None

    def aims(self, *, confirm: bool) -> list[Corner]:
        """The corners that tie for the lowest number, when the player must pick one before picking the tile.

        That is only when the Confirm setting is off, because Enter on a tile then places it at once.
        """
        position = self.view.position
        if confirm or position.phase != "place" or self.composer.picks:
            return []
        corners = sorted(position.lowest_corners(), key=lambda corner: corner[::-1])
        if len(corners) == 1:
            return []
        first = corners.index(self.aimed or corners[0])  # Put the currently chosen corner first.
        return corners[first:] + corners[:first]

    @property
    def reacting(self) -> bool:
        return self.view.position.phase == "reaction"

    def hint_beside(self, move: Move | None) -> str:
        """The hint's text, or "" while the player previews a `move` other than the hinted one."""
        return "" if move and self.hinted not in (move, None) and not self.reacting else self.hint

    def options(self) -> list[Hashable]:
        if self.reacting:
            return list(self.view.legal_moves())
        return [*(self.composer.options() or [CONFIRM]), *[BACK] * self.composer.can_go_back]

    def option_named(self, line: str) -> Hashable | None:
        """The option that a typed word names, such as `f3`, `1`, a card's name, yes or no.

        None if there is none.
        """
        command = read_command(line)[0]
        answer = [command] if command else read_targets(line)
        return next((option for option in self.options() if answer == [self._name(option)]), None)

    def _name(self, option: Hashable) -> str | None:
        match option:
            case ValuePick(value):
                return str(value)
            # Typing "overtime" is already a complete move, so that word is not read as picking a card.
            case CardPick(slot, discard=False) if self.view.hand[slot] != Overtime.word:
                return self.view.hand[slot]
            case Allow():
                return "yes"
            case str():
                return {CONFIRM: "yes", BACK: "no"}.get(option, option)
        return None


def draw_decision(
    page: BoardPage,
    panels: Panels,
    view: View,
    decision: Decision | None,
    typed: Move | None,
    only_move: Move | None,
) -> None:
    """Draw the board, the hand, the prompt and the advice of a game in progress.

    `decision` is None while the player has nothing to choose. `typed` is the legal move that the player has
    typed so far, if any. `only_move` is the sole legal move, when it is about to be played automatically.
    """
    position = view.position
    session_view = page.session_view
    picks = decision.composer.picks if decision and not (typed or decision.reacting) else ()
    cursor = decision.option_named(page.editor.text) if decision and page.typing else page.cursor
    aim = next(iter(decision.aims(confirm=page.context.preferences.confirm) if decision else ()), None)
    kept = only_move or session_view.kept_move
    kept = None if isinstance(kept, Allow | Raid) else kept
    move = None if page.session_view.resigned else position.pending or typed or kept
    if (
        decision
        and not move
        and (decision.previews_at_once or decision.composer.can_go_back or page.cursor_moved)
    ):
        move = decision.composer.move or decision.composer.would_make(cursor)
    if aim and not typed and isinstance(cursor, ValuePick):
        move = Place(cursor.value, aim)
    marks = Marks(
        recent=frozenset() if position.pending else recent(view.history, view.you),
        picked=_names(picks) | _names(touched(move) if move else ()),
        targets=frozenset() if typed else _targets(page, decision),
        cursor=cursor,
        before=position if move else None,
    )
    shown = foresee(position, move) if move else position
    panels.district(shown, marks)
    draw_hand(page, panels.hand, view, _card_of(typed, view) if typed else next(iter(picks), None))
    if page.session_view.resigned:
        _draw_resignation(page, panels)
        return
    panels.due(shown, position)
    if only_move:
        why = _("You hold no Raid.") if position.pending else _("You have only one move.")
        panels.headline(("dim", _("WAIT")), why)
    elif decision is None:
        panels.headline(("dim", _("WAIT")), _awaited(session_view, view))
    elif typed:
        panels.headline(("call", _("YOUR TURN")), _("Enter plays this move; Esc backs out."))
    else:
        _draw_question(page, panels, decision, aim)
    picked = typed or (decision is not None and decision.composer.can_go_back)
    hinted = decision is not None and decision.hinted == (Allow() if position.pending else move)
    unread = page.context.unread
    in_the_chat = panels.chat_holds(unread)
    panels.advise(
        page.remark,
        *(("warning", warning) for warning in page.context.unread_warnings),
        (LABELLED, decision.hint_beside(move) if decision else ""),
        _preview(session_view.perspective, position, move, hinted=hinted) if move else ("", ""),
        ("strong", tell_decided(session_view.decided) if session_view.decided else ""),
        ("strong", session_view.tell_keeping() if decision else session_view.tell_why_the_tile_waits()),
        ("warning", _absence(session_view, decision)),
        ("gold", session_view.tell_thinking()),
        ("far", "" if in_the_chat else unread),
        optional=[
            ("far", unread if in_the_chat else ""),
            ("strong", news(session_view.perspective, view) if page.context.fresh and not picked else ""),
            ("dim", _while_waiting(page.actions())),
            (LABELLED, tip(_topic(view, decision), page.context.preferences.turns_played)),
        ],
    )


def _card_of(move: Move, view: View) -> CardPick | None:
    card = card_spent(move)
    return CardPick(view.hand.index(card), isinstance(move, Discard)) if card else None


def _while_waiting(actions: list[str]) -> str:
    if "puzzles" in actions:
        return _("Meanwhile, there are puzzles in the menu, behind Esc.")
    return _("The line to send is in the menu, behind Esc.") if "invite" in actions else ""


def _draw_resignation(page: BoardPage, panels: Panels) -> None:
    decided = page.session_view.decided
    assert decided is not None
    x = panels.headline(verdict_label(decided.outcome.winner, decided.you), "")
    page.button(panels.prompt, x, 0, LEAVE, _("Leave"))
    panels.advise(
        page.remark,
        ("strong", tell_decided(decided)),
        *(("warning", warning) for warning in page.context.unread_warnings),
        ("far", page.context.unread),
    )


def _absence(session_view: SessionView, decision: Decision | None) -> str:
    if session_view.against_computer:
        return ""
    if session_view.link == "online" or (session_view.link == "away" and decision is None):
        return ""  # A waiting player's prompt already says that the opponent is away.
    return session_view.tell_link()


def _names(things: Iterable[Hashable]) -> frozenset[str]:
    """The corners and streets among `things`."""
    return frozenset(thing for thing in things if isinstance(thing, str))


def _targets(page: BoardPage, decision: Decision | None) -> frozenset[str]:
    # Highlight the corners that could be typed next. Streets 1 to 6 are left out, because a typed digit is
    # usually a tile's value or a corner's number.
    if page.typing and (words := page.next_words(page.editor.text)):
        return frozenset(words).intersection(CORNERS)
    return _names(decision.composer.options() if decision else ())


def _topic(view: View, decision: Decision | None) -> str:
    """The subject of the beginner's tip to show now: a phase of the turn, "wait", or "" for no tip."""
    if decision is None:
        return "" if view.position.mover == view.you else "wait"
    return "" if view.position.phase == "card" and decision.composer.picks else topic(view)


def news(perspective: Perspective, view: View) -> str:
    """A sentence about the last move if it was a Raid, paid out a street or put the win out of reach.

    The sentence is shown under the prompt, because the player could miss it in the log.
    """
    if not view.history:
        return ""
    last = view.history[-1]
    move, *settled = (text for _son, text in tell_played(perspective, last))
    settled.append(tell_out_of_reach(perspective, view.position, last.before))
    return move if isinstance(last.move, Raid) else " ".join(settled).strip()


def _preview(perspective: Perspective, position: Position, move: Move, *, hinted: bool) -> Span:
    """Describe the move's immediate effect, and whether it helps or costs the player.

    A move suggested by a hint is never labelled as costing, because the hint looks further ahead.
    """
    outlook = Outlook(perspective)
    benefit, verdict = outlook.verdict(position, move)
    style, sign = VERDICTS[benefit]
    told = outlook.preview(position, move)
    return (style, f"{sign} {verdict}  {told}") if verdict and not (hinted and benefit < 0) else ("", told)


def _awaited(session_view: SessionView, view: View) -> str:
    name = session_view.perspective.names[session_view.perspective.far]
    if kept := session_view.kept_move:
        return _("Kept until {name} is back: {move}", name=name, move=spelt(kept))
    if session_view.link in ("away", "offline", "left"):
        return _("Waiting for {name} to come back.", name=name)
    if view.position.phase == "over":
        return _("Checking the transcript...")
    if view.position.actor == view.you:
        return _("Drawing...")
    match view.position.phase:
        case "card":
            return _("{name} is choosing a card.", name=name)
        case "reaction":
            return _("{name} may allow your card, or raid it.", name=name)
    return _("{name} is placing a tile.", name=name)


def _draw_question(page: BoardPage, panels: Panels, decision: Decision, aim: Corner | None) -> None:
    position = decision.view.position
    perspective = page.session_view.perspective
    buttons: list[tuple[Hashable, str]] = []
    if position.pending:
        x = panels.headline(
            ("call", _("REACT")), _("Allow the {card}?", card=card_name(position.pending.plays))
        )
        buttons = [(Allow(), _("Allow (Enter)")), (Raid(), _("Raid (!)"))]
    else:
        asked = _("On {corner}:", corner=aim) if aim else _asked(decision)
        x = panels.headline(("call", _("YOUR TURN")), asked)
        for option in decision.options():
            if isinstance(option, ValuePick):
                tile = position.phase == "place"
                label = (
                    f"{perspective.owned(perspective.near, option.value)} {tr(TILE_NAMES[option.value])}"
                    if tile
                    else None
                )
                buttons.append((option, label or str(option.value)))
            elif option in (CONFIRM, BACK):
                buttons.append((option, _("Confirm") if option == CONFIRM else _("Back")))
    for option, label in buttons:
        x = page.button(panels.prompt, x, 0, option, label)
    if aim:
        draw_keys(panels.prompt, 0, [("down", "↑↓", _("another corner"))])
    elif page.context.preferences.turns_played < TURNS_WITH_TIPS:
        how = _("arrows and Enter, or click")
        if width(how) < panels.prompt.width - x:
            panels.prompt.right(0, how, "dim")


def _asked(decision: Decision) -> str:
    view = decision.view
    picks = decision.composer.picks
    if decision.composer.move:
        return _("Play this move?")
    if view.position.phase == "start":
        return _("Post a henchman on an empty corner.")
    if view.position.phase == "place":
        return _("Which corner? It must bear the lowest number.") if picks else _("Place which tile?")
    if not picks:
        return _("Play a card, or discard one.")
    assert isinstance(picks[0], CardPick)
    first, second = {
        "bribe": (_("Renumber which corner?"), _("New number?")),
        "tipoff": (_("Which of your informants?"), _("Swap it with which tile?")),
        "detour": (_("Swap the number of which corner?"), _("With which other corner?")),
        "trade": (_("Which of your tiles?"), _("Swap it with which tile?")),
        "launder": (_("Swap the racket of which street?"), _("With which other street?")),
    }[view.hand[picks[0].slot]]
    return first if len(picks) == 1 else second
