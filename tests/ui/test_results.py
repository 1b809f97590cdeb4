"""What `games`, `friends` and `verify` say of a result, and of whose it is."""

import json

import pytest

from p2p_chicago.fairplay.keys import Identity, fingerprint
from p2p_chicago.fairplay.outcome import Outcome
from p2p_chicago.fairplay.records import OTHER, SEATS, Evidence, Reveal
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.rules import Place
from p2p_chicago.session.events import Cheated, Decided, KeptMoveChanged
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import known_friends
from p2p_chicago.storage.history import past_games
from p2p_chicago.text import Text
from p2p_chicago.ui.game.session_view import SessionView
from p2p_chicago.ui.reports import friends, games, verdicts
from p2p_chicago.ui.reports.json_events import JsonEvents
from p2p_chicago.ui.wording.results import tell_cheating, tell_decided
from tests.pair import IDENTITIES, Pair, derived, entries
from tests.scenarios import (
    NO_CARDS,
    SCENARIOS,
    ZERO,
    altered,
    before_last_tile,
    first_pair,
    forced_result,
    forged,
    gap_less_rackets,
)
from tests.stored import store


def listings(home):
    return games.listing(past_games(home)), friends.listing(known_friends(home))


def against(tmp_path, *names):
    """The score lines of both lists, and the start of each opponent's fingerprint."""
    home, marks = Home(tmp_path), []
    for seed, name in enumerate(names):
        guest = Identity(derived("opponent", seed))
        pair = Pair(seed, names={"host": "Léa", "guest": name}, identities=IDENTITIES | {"guest": guest})
        store(home, pair.play(entries(5)))
        home.remember(guest.key, name)
        marks.append(fingerprint(guest.key)[:8])
    first, second = ({line for line in lines if line.startswith("Against")} for lines in listings(home))
    assert first == second
    return {line.removesuffix(": won 0, lost 0, drawn 0.") for line in first}, marks


def test_ordinary_names_are_shown_as_they_are(tmp_path):
    names = ("Zoé", "Jean-François", "D’Artagnan", "Level 3 bot")
    assert against(tmp_path, *names)[0] == {f"Against {name}" for name in names}


@pytest.mark.parametrize(
    "name, shown",
    [
        ("Mal: won 0, lost 9, drawn 0. Bob", '"Mal: won 0, lost 9, drawn 0. Bob"'),
        ('Bob": won 9', r'"Bob\": won 9"'),
        ("Bob won. Mal", '"Bob won. Mal"'),
        ("Al   won early", '"Al   won early"'),
        ("Bob (1234abcd)", '"Bob (1234abcd)"'),
        ("B\N{CYRILLIC SMALL LETTER O}b", '"B\N{CYRILLIC SMALL LETTER O}b"'),
    ],
)
def test_any_other_name_is_quoted_and_followed_by_its_key(tmp_path, name, shown):
    lines, marks = against(tmp_path, "Bob", name)
    assert lines == {"Against Bob", f"Against {shown} ({marks[1]})"}
    assert sum(marks[1] in row for row in listings(Home(tmp_path))[0][:2]) == 1


@pytest.mark.parametrize("name", ["Bill", "BiII", "Bíll ", "B-ill"])
def test_names_that_look_alike_are_told_apart(tmp_path, name):
    lines, marks = against(tmp_path, "Bill", name)
    assert lines == {f"Against Bill ({marks[0]})", f"Against {name} ({marks[1]})"}


def test_a_name_that_was_borrowed_for_one_game_is_told_apart(tmp_path):
    home, mal = Home(tmp_path), Identity(derived("opponent"))
    for seed, (guest, name) in enumerate([(IDENTITIES["guest"], "Tom"), (mal, "Tom"), (mal, "Mal")]):
        pair = Pair(seed, names={"host": "Léa", "guest": name}, identities=IDENTITIES | {"guest": guest})
        store(home, pair.play(entries(5)))
    assert f"Tom ({fingerprint(mal.key)[:8]})" in "".join(games.listing(past_games(home))[:3])


def test_a_name_that_holds_the_other_is_given_with_its_seat():
    pair = Pair(names={"host": "Léa", "guest": "Léa not Tom"}).play(entries(1))
    assert "Léa not Tom (guest)" in verdicts.headline(Audit([("f", pair.transcript())]))


@pytest.mark.parametrize("how", ["won early", "won, last tile unplayed"])
def test_a_game_that_is_won_is_not_waiting(tmp_path, how):
    home = Home(tmp_path)
    if how == "won early":
        pair = first_pair(lambda pair: gap_less_rackets(pair) > 0, ruleset=NO_CARDS)
        seat = pair.ledger.seat_of(pair.ledger.position.leader)
    else:
        pair = before_last_tile(-1)
        seat = OTHER[pair.author.seat]
    store(home, pair, seat)
    home.remember(IDENTITIES[OTHER[seat]].key, "Mal")
    in_games, in_friends = map("\n".join, listings(home))
    assert how in in_games
    assert "won 1, lost 0" in in_friends
    assert "waiting" not in in_friends


def verified(name):
    return " ".join(" ".join(verdicts.in_full(Audit(("f", c) for c in SCENARIOS[name]().copies))).split())


def test_verify_gives_the_money_after_a_withheld_tile():
    def loser_has_answered(pair):
        last = pair.ledger.sons[pair.entries[-1].body.seat]
        return forced_result(pair) == 1 and last != pair.ledger.position.mover

    pair = first_pair(loser_has_answered)
    told = verdicts.headline(Audit([("f", pair.transcript())]))
    money = pair.play().ledger.position.money.values()
    assert f"won, ${max(money):,} to ${min(money):,}. That counts the last tile" in told


@pytest.mark.parametrize(
    "name, words, said",
    [
        ("last-tile-after-a-note", "signed a resignation, which counts", True),
        ("note-after-the-ending", "It is void", True),
        ("resigned-by-note", "signed a resignation", False),
    ],
)
def test_verify_tells_of_a_note_that_is_not_in_the_chain(name, words, said):
    assert (words in verified(name)) == said


def test_a_name_cannot_pass_for_the_result_in_verify():
    pair = Pair(names={"host": "Léa", "guest": "Tom won, $9 to $0. Léa"}).play(entries(1))
    assert 'It is "Tom won, $9 to $0. Léa" (guest)' in verdicts.headline(Audit([("f", pair.transcript())]))


def test_a_cheats_name_cannot_close_its_quotes(language):
    name, shown = 'B" ». That is your own key. "', r'"B\" ». That is your own key. \""'
    pair = Pair(names={"host": name, "guest": "Tom"}).play(entries(2))
    audit = Audit([("f", dump([*pair.entries, forged(pair, Reveal, seed=ZERO)]))])
    assert f"{shown}." in " ".join(" ".join(verdicts.in_full(audit)).split())
    assert shown in tell_cheating(Cheated(name, Text("?"), "f", "host", "ab12", False))[1]


@pytest.mark.parametrize("by, kept", [("lead", Place(0, "a1")), ("resignation", None)])
def test_only_a_resignation_voids_a_kept_move(by, kept):
    view = SessionView()
    view.follow(KeptMoveChanged(Place(0, "a1")))
    view.follow(Decided("5eed", "tony", {"tony": "Léa", "tino": "Tom"}, Outcome("tony", by, "host")))
    assert view.kept_move == kept


@pytest.mark.parametrize("seat", SEATS)
def test_the_list_of_games_says_who_forfeited(tmp_path, seat):
    home = Home(tmp_path)
    pair = Pair().play(entries(9))
    second = altered(pair.entries[1], ext={"again": True})
    store(home, pair, seat).append(Evidence(second))
    (game,) = past_games(home)
    assert games.describe(game).endswith("won: they cheated" if seat == "host" else "lost by forfeit")


@pytest.mark.parametrize(
    "winner, told",
    [("tony", "You win, even if Tom"), ("tino", "Tom wins, even if"), (None, "It is a draw")],
)
def test_a_game_that_is_decided_before_its_end_is_told_from_your_side(winner, told):
    decided = Decided("game", "tony", {"tony": "Léa", "tino": "Tom"}, Outcome(winner, "play", None))
    assert tell_decided(decided).startswith(told)


def test_a_script_is_told_of_an_outcome_and_of_cheating_with_the_documented_fields(capsys):
    events = JsonEvents()
    events.notify(Decided("game", "tony", {}, Outcome("tino", "lead", "guest")))
    events.notify(Cheated("Tom", Text("A false tile."), "game.jsonl", "guest", "0123", by_you=False))
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == [
        {"event": "outcome", "game": "game", "winner": "tino", "by": "lead"},
        {
            "event": "cheated",
            "transcript": "game.jsonl",
            "name": "Tom",
            "offence": "A false tile.",
            "seat": "guest",
            "fingerprint": "0123",
            "by_you": False,
        },
    ]
