"""A sitting's events, as the sentences that tell them."""

from typing import Literal

from msgspec import Struct

from p2p_chicago.rules import CARDS, PRESETS, RIVAL, STREETS, Position, Recap, Ruleset, Son, View
from p2p_chicago.session.events import (
    AcceptRules,
    Began,
    CarryOn,
    Cheated,
    CheckPhrase,
    Ended,
    Event,
    LinkChanged,
    Listening,
    Met,
    Notice,
    Question,
    RematchOffered,
    Said,
    Score,
    Updated,
)
from p2p_chicago.text import LONGEST_NAME, dollars
from p2p_chicago.ui.i18n import _, plural, tr
from p2p_chicago.ui.words import Cast, card_name, short_money, tell_played, tell_settlement

#: Whom a sentence is about, or else what kind it is.
Tone = Son | Literal["plain", "warning"]


class Sentence(Struct, frozen=True):
    text: str
    tone: Tone = "plain"


class Story:
    """Follows a sitting, and remembers how it stands."""

    def __init__(self, longest_name: int = 2 * LONGEST_NAME) -> None:
        self._longest_name = longest_name
        self.cast = Cast("tony", {"tony": "Tony", "tino": "Tino"})
        self.opponent = ""
        self.link = "online"
        self.began: Began | None = None
        self.view: View | None = None
        self.ended: Ended | None = None
        self.cheated: Cheated | None = None
        #: Who has offered a rematch: True for us, False for them.
        self.offers: set[bool] = set()

    @property
    def playing(self) -> bool:
        return self.began is not None and self.ended is None and self.cheated is None

    @property
    def unfinished(self) -> str | None:
        return self.began.game if self.began and self.playing else None

    def follow(self, event: Event) -> list[Sentence]:
        match event:
            case Listening():
                return _plain(*tell_listening(event))
            case Notice(text, warning):
                return [Sentence(tr(text), "warning" if warning else "plain")]
            case Met(name, _fingerprint, route):
                self.opponent, self.link = name, "online"
                return _plain(_("Connected to {name}: {route}.", name=name, route=route))
            case LinkChanged(state):
                changed, self.link = state != self.link, state
                return (
                    [Sentence(self.tell_link(), "plain" if state == "online" else "warning")]
                    if changed
                    else []
                )
            case Began():
                return self._begin(event)
            case Updated(view):
                return self._update(view)
            case Said(name, text):
                return _plain(_("{name} says: {text}", name=name, text=text))
            case Ended():
                self.ended, self.cast = event, Cast.of(event.you, event.names, self._longest_name)
                return _plain(tell_winner(event, self.cast))
            case RematchOffered(mine):
                self.offers.add(mine)
                name = self.cast.names[self.cast.near if mine else self.cast.far]
                return _plain(_("{name} offers a rematch.", name=name))
            case Cheated():
                self.cheated = event
                return [Sentence(line, "warning") for line in tell_cheating(event)]

    def tell_link(self) -> str:
        name = self.opponent
        match self.link:
            case "online":
                return _("{name} is back.", name=name)
            case "quiet":
                return _("No news from {name}. The connection may be down.", name=name)
            case "offline":
                return _("The connection to {name} is lost. Reconnecting; the game is saved.", name=name)
        if self.playing:
            return _("{name} has left. The game is saved: wait, or leave and resume later.", name=name)
        return _("{name} has left.", name=name)

    def _begin(self, began: Began) -> list[Sentence]:
        self.began, self.cast = began, Cast.of(began.you, began.names, self._longest_name)
        self.view, self.ended, self.offers = None, None, set()
        self.opponent = self.opponent or self.cast.names[self.cast.far]
        names: dict[str, str] = {"tony": began.names["tony"], "tino": began.names["tino"]}
        if began.resumed:
            return _plain(_("The game goes on: {tony} is Tony, {tino} is Tino.", **names))
        return _plain(_("New game: {tony} is Tony, {tino} is Tino.", **names))

    def _update(self, view: View) -> list[Sentence]:
        told: list[tuple[Son | None, str]] = []
        if self.view is None:
            dealt = view.history[0].before if view.history else view.position
            told += [(result.winner, tell_settlement(self.cast, result)) for result in dealt.settled.values()]
        for played in view.history[len(self.view.history) if self.view else 0 :]:
            told += tell_played(self.cast, played)
        self.view = view
        return [Sentence(text, son or "plain") for son, text in told]


def _plain(*lines: str) -> list[Sentence]:
    return [Sentence(line) for line in lines]


def join_line(listening: Listening) -> str:
    return f"chicago join {listening.invite}"


def tell_listening(listening: Listening) -> list[str]:
    return [
        _("Send this line to your friend:"),
        "",
        f"    {join_line(listening)}",
        "",
        *(f"  {route.address}  {tr(route.reach)}" for route in listening.routes),
        *([tr(listening.advice)] if listening.advice else []),
        _("Waiting for your friend on port {port}.", port=listening.port),
    ]


def tell_winner(ended: Ended, cast: Cast) -> str:
    if ended.resigned:
        return _tell_resignation(cast, ended.resigned)
    assert ended.recap is not None
    return tell_ending(cast, ended.recap)


def _tell_resignation(cast: Cast, son: Son) -> str:
    return _("{loser} resigns. {name} is the new boss.", loser=cast.names[son], name=cast.names[RIVAL[son]])


def tell_ending(cast: Cast, recap: Recap) -> str:
    last = recap.last
    if recap.resigned:
        return _tell_resignation(cast, recap.resigned)
    if last.phase != "over":
        return _("The game stops here, unfinished.")
    high, low = (dollars(amount) for amount in sorted(last.money.values(), reverse=True))
    if last.leader is None:
        return _("A draw, at {high} each.", high=high)
    return _("{name} is the new boss, {high} to {low}.", name=cast.names[last.leader], high=high, low=low)


def tell_streets(cast: Cast, position: Position) -> list[str]:
    return [
        tell_settlement(cast, position.settled[street]) for street in STREETS if street in position.settled
    ]


def tell_score(name: str, score: Score) -> str:
    return _(
        "Against {name}: won {won}, lost {lost}, drawn {drawn}.",
        name=name,
        won=score.won,
        lost=score.lost,
        drawn=score.drawn,
    )


def tell_verified(entries: int, path: str) -> str:
    return _("Transcript verified, {entries} signed entries: {path}", entries=entries, path=path)


def tell_result(ended: Ended) -> list[str]:
    """What stays on the terminal after a game."""
    cast = Cast.of(ended.you, ended.names)
    streets = tell_streets(cast, ended.recap.last) if ended.recap else []
    return [
        tell_winner(ended, cast),
        *(f"  {line}" for line in streets),
        tell_score(cast.names[cast.far], ended.score),
        tell_verified(ended.entries, ended.transcript),
    ]


def tell_cheating(cheated: Cheated) -> list[str]:
    return [
        _("{name} cheated, and the game stops here.", name=cheated.name),
        tr(cheated.offence),
        _(
            "The transcript proves it to anybody who runs chicago verify on it: {path}",
            path=cheated.transcript,
        ),
    ]


def tell_ruleset(ruleset: Ruleset) -> list[str]:
    deck = ruleset.deck
    cards = ", ".join(f"{card_name(card)}×{deck.count(card)}" for card in CARDS if deck.count(card))
    rackets = ", ".join(
        f"{short_money(value)}×{ruleset.rackets.count(value)}" for value in sorted({*ruleset.rackets})
    )
    return [
        plural("Deck of {n} card: {cards}.", "Deck of {n} cards: {cards}.", len(deck.cards()), cards=cards)
        if cards
        else _("No cards."),
        _("Rackets: {rackets}.", rackets=rackets),
        _("The first henchmen are dealt at random.")
        if ruleset.start == "dealt"
        else _("The players take turns to post their first henchmen."),
    ]


def tell_question(question: Question) -> tuple[list[Sentence], str]:
    """What to read first, and what to answer yes or no to."""
    match question:
        case CheckPhrase(name, fingerprint, phrase, new_key):
            warning = _(
                "You know {name} by another key. This is a new computer, or somebody else.", name=name
            )
            return [
                *([Sentence(warning, "warning")] if new_key else []),
                *_plain(
                    _(
                        "First meeting with {name}, whose fingerprint is {fingerprint}.",
                        name=name,
                        fingerprint=fingerprint,
                    )
                ),
                *_plain(
                    _("Compare this check phrase with theirs, by voice or by message:"), "", f"    {phrase}"
                ),
            ], _("Does {name} see the same phrase?", name=name)
        case AcceptRules(name, ruleset):
            offer = (
                _("{name} offers a game with the standard rules.", name=name)
                if ruleset == PRESETS["default"]
                else _("{name} offers a game with house rules.", name=name)
            )
            return _plain(offer, *tell_ruleset(ruleset)), _("Play with these rules?")
        case CarryOn(name, _game, moves):
            return _plain(
                plural(
                    "You have an unfinished game with {name}, {n} move in.",
                    "You have an unfinished game with {name}, {n} moves in.",
                    moves,
                    name=name,
                ),
                _("If you start a new one, it is kept for later."),
            ), _("Carry on with it?")
