"""The JavaScript verifier, written from SPEC.md alone, agrees with the vectors and with this program.

Both verifiers run as black boxes, and the alterations use the spec's formulas rather than the program's own.
"""

import base64
import copy
import hashlib
import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest

from p2p_chicago.rules import Ruleset
from tests.launcher import CHICAGO
from tests.pair import IDENTITIES, Pair

ROOT = Path(__file__).resolve().parents[2]
VECTORS = ROOT / "protocol" / "vectors"
INDEX = json.loads((VECTORS / "index.json").read_text(encoding="utf-8"))
JAVASCRIPT = ["node", str(ROOT / "protocol" / "verifier" / "verify.mjs")]
PYTHON = [*CHICAGO, "verify", "--json"]
EXIT_CODES = {"finished": 0, "unfinished": 3, "cheated": 4, "damaged": 5, "unsupported": 6}
FIELDS = ("verdict", "game", "entries", "winner", "money", "next", "cheat", "outcome", "line")

CARDS = ("bribe", "tipoff", "detour", "trade", "launder", "overtime", "raid")
DECISIONS = ("play", "discard", "move")
SEATS = ("host", "guest")
PILES = [f"{seat}-{kind}" for seat in SEATS for kind in ("deck", "tiles")]
STREETS = "abcdef123456"
CORNERS = [column + row for row in "123456" for column in "abcdef"]
DECKS = [
    {},
    {"bribe": 1},
    {"launder": 1, "raid": 1},
    {"overtime": 40},
    {"raid": 40},
    {"tipoff": 6, "trade": 6, "raid": 1},
    dict(zip(CARDS, (3, 2, 3, 3, 3, 1, 3), strict=True)),
    dict(zip(CARDS, (6, 6, 6, 6, 6, 5, 5), strict=True)),
]
STRAY = [
    *(
        b"Hi",
        b"Hi\n",
        b"> ",
        b",",
        b"[",
        b"\r",
        b"\x0c",
        b"\xef\xbb\xbf",
        b"x\n\t{\n",
        b'x { "',
        b'x\n"a"\n:',
    ),
    *(b'{"a":', b'{"a":1}\n', b'{"type":"note"}\n', b'{"type":["note"]}\n', b'{"type":"note","a":NaN}\n'),
]
RESPELLINGS = [
    *((b'"number":', b'"number":' + start) for start in (b"-", b"0", b"1e", b"1.", b"9" * 5000)),
    *((b'"seat":', b'"ext":{"a":%s},"seat":' % value) for value in (b"NaN", b"-0", b'"\\ud800"', b'"\t"')),
    (b'"seat":', b'"seat":"host","seat":'),
    (b'"seat"', b'"\\u0073eat"'),
    (b'{"body"', b'{"type":"other","body"'),
    (b'"entry"}', b'"entry","type":"other"}'),
    (b'"entry"}', b'"note"}'),
]


@pytest.fixture(autouse=True)
def node():
    if shutil.which("node") is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("the JavaScript verifier needs node 18 or later")


def run(program, paths, folder):
    """The exit code, and the spec's fields for each game, by the game's files."""
    environment = {**os.environ, "CHICAGO_HOME": str(folder / "home")}
    command = [*program, *map(str, paths)]
    done = subprocess.run(command, capture_output=True, cwd=ROOT, env=environment, timeout=120, check=False)
    assert done.returncode in {2, *EXIT_CODES.values()}, done.stderr.decode(errors="replace")
    games = {}
    for game in map(json.loads, done.stdout.splitlines()):
        game.setdefault("line", (game.get("problem") or {}).get("line"))
        games[tuple(game["files"])] = {field: game.get(field) for field in FIELDS}
    return done.returncode, games


def write(files, folder):
    paths = [folder / f"{number}.jsonl" for number in range(len(files))]
    for path, content in zip(paths, files, strict=True):
        path.write_bytes(content)
    return paths


def agreed_verdicts(files, folder):
    paths = write(files, folder)
    code, games = run(JAVASCRIPT, paths, folder)
    assert (code, games) == run(PYTHON, paths, folder)
    return [game["verdict"] for game in games.values()]


def play(seed, deck, start):
    rackets = random.Random(seed).choices(range(10_000, 50_001, 10_000), k=12)
    ruleset = msgspec.convert(
        {"deck": dict.fromkeys(CARDS, 0) | deck, "rackets": rackets, "start": start}, Ruleset
    )
    return [json.loads(line) for line in Pair(seed, ruleset).play().transcript().splitlines()]


@pytest.fixture(scope="module")
def games():
    """Each has its own id, so that one call can judge an alteration of each without merging them."""
    setups = [(deck, start) for deck in DECKS for start in ("dealt", "chosen")]
    return [play(seed, deck, start) for seed, (deck, start) in enumerate(setups)]


def enc(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def lines(records):
    return b"".join(enc(record) + b"\n" for record in records)


def hash_of(body):
    return hashlib.sha256(b"p2p-chicago/1/entry\0" + enc(body)).digest()


def signed(body):
    return {
        "type": "entry",
        "body": body,
        "signature": IDENTITIES[body["seat"]].sign("sign-entry", hash_of(body)),
    }


def note(entries, seat):
    game = hash_of(entries[0]["body"])
    signature = IDENTITIES[seat].sign("sign-note", game + bytes([SEATS.index(seat)]) + b"resign")
    return {"type": "note", "game": game.hex(), "seat": seat, "says": "resign", "signature": signature}


def rewritten(entries, at, body):
    """Replaces one entry and signs the next few again, so that a legal change shows in what follows."""
    result = [*entries[:at], signed(body)]
    for entry in entries[at + 1 : at + 13]:
        result.append(signed(entry["body"] | {"previous": hash_of(result[-1]["body"]).hex()}))
    return result


def pick(entries, rng):
    """A place and a copy of its body. The set-up and the ending are short, so they weigh more."""
    count = len(entries)
    at = rng.choice([rng.randrange(5), count - rng.randint(1, 3), rng.randrange(count), rng.randrange(count)])
    return at, copy.deepcopy(entries[at]["body"])


# Each alteration takes a game's entries, and gives the bytes of one file or more.


def other_move(entries, rng):
    at = rng.choice([at for at, entry in enumerate(entries) if "move" in entry["body"]["actions"][0]])
    body = copy.deepcopy(entries[at]["body"])
    action = body["actions"][0]
    words = action["move"].split()
    where = rng.randrange(len(words))
    if where == 0:
        words = rng.choice(
            [[*words, ""], [words[0], *words[:0:-1]], ["allow"], ["raid"], [words[0].title(), *words[1:]]]
        )
    elif words[where] in CORNERS:
        words[where] = rng.choice(CORNERS)
    else:
        words[where] = rng.choice(STREETS if words[0] == "launder" else [*"01234", "10", "11", "01"])
    action["move"] = " ".join(words)
    return [lines(rewritten(entries, at, body))]


def other_card(entries, rng):
    """Plays a card in place of a late decision, with the true opening that the close gives away."""
    decisions = [at for at, entry in enumerate(entries) if entry["body"]["actions"][0]["type"] in DECISIONS]
    at = max(rng.choices(decisions, k=2))
    body = copy.deepcopy(entries[at]["body"])
    pile = f"{body['seat']}-deck"
    before = [action for entry in entries[:at] for action in entry["body"]["actions"]]
    drawn = [action["slot"] for action in before if action.get("pile") == pile and action["type"] == "cut"]
    closing = [action for entry in entries[-2:] for action in entry["body"]["actions"]]
    openings = [action for action in closing if action.get("pile") == pile and action["slot"] in drawn[-3:]]
    if not openings:
        return other_move(entries, rng)
    opening = {field: value for field, value in rng.choice(openings).items() if field != "pile"}
    deck = entries[0]["body"]["actions"][0]["ruleset"]["deck"]
    card = [card for card in CARDS for _ in range(deck[card])][opening["item"]]
    words = {
        "bribe": [rng.choice(CORNERS), str(rng.randint(1, 10))],
        "launder": rng.choices(STREETS, k=2),
        "overtime": [],
        "raid": [],
    }.get(card, rng.choices(CORNERS, k=2))
    body["actions"][0] = opening | {"type": "play", "move": " ".join([card, *words])}
    if rng.random() < 0.5:
        del body["actions"][1:]  # the refill is not cut while a reaction is due
    return [lines(rewritten(entries, at, body))]


def other_actions(entries, rng):
    at, body = pick(entries, rng)
    actions = body["actions"]
    where = rng.randrange(len(actions))
    stranger = rng.choice(rng.choice(entries)["body"]["actions"])
    claim = {"type": "claim", "signature": note(entries, rng.choice(SEATS))["signature"]}
    body["actions"] = rng.choice(
        [
            actions[:where] + actions[where + 1 :],
            [*actions[:where], stranger, *actions[where:]],
            [*actions, actions[where]],
            rng.sample(actions, len(actions)),
            [{"type": "discard", "slot": actions[0].get("slot", 0)}, *actions[1:]],
            [{"type": "resign"}],
            [claim],
        ]
    )
    return [lines(rewritten(entries, at, body))]


def other_field(entries, rng):
    at, body = pick(entries, rng)
    target = rng.choice([body, *body["actions"][:3]])
    link = rng.choice([None, "0" * 64, hash_of(rng.choice(entries[: at + 1])["body"]).hex()])
    values = {
        "number": rng.choice([0, at - 1, at + 1]),
        "seat": rng.choice(SEATS),
        "pile": rng.choice(PILES),
        "slot": rng.randrange(14),
        "item": rng.randrange(14),
        "version": rng.choice([-1, 0, 2, 2**31, "1"]),
        **dict.fromkeys(["previous", "game", "salt", "seed"], link),
    }
    field = rng.choice([field for field in values if field in target] + ["ext"])
    target[field] = values.get(field, rng.choice([{}, {"a": '"é\n\x1f\x7f😀', "b": True}, {"A": 1}]))
    return [lines(rewritten(entries, at, body))]


def other_order(entries, rng):
    records = entries[: rng.choice([rng.randint(3, len(entries)), len(entries)])]
    for _ in range(rng.randint(1, 2)):
        at, body = pick(entries, rng)
        evidence = {"type": "evidence", "entry": rng.choice([entries[at], signed(body | {"ext": {}})])}
        resignation = note(entries, rng.choice(SEATS))
        extra = rng.choice(
            [
                [],
                [entries[at]],
                [evidence],
                [resignation],
                [resignation] * 2,
                [resignation | {"seat": "host"}],
            ]
        )
        where = rng.choice([at, at + 1, len(records)])
        records[where : where + rng.choice([0, 0, 1])] = extra
    return [lines(records)]


def other_encoding(entries, rng):
    style = {"indent": rng.choice([None, 1, "\t"]), "ensure_ascii": rng.choice([True, False])}
    values = [
        json.dumps(dict(reversed(entry.items())), **style)
        for entry in entries[: rng.randint(1, len(entries))]
    ]
    text = rng.choice(["", "\ufeff", "\n "]) + rng.choice(["", "\n", "\r\n", " \n\n"]).join(values)
    return [text.encode(rng.choice(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]))]


def other_bytes(entries, rng):
    content = other_encoding(entries, rng)[0]
    at = rng.randrange(len(content))
    junk = rng.choice([b"", b"0", b".0", b"\n", b'"', b"}", b"\xff", b"\\ud800", rng.randbytes(1)])
    return [content[:at] + junk + rng.choice([content[at:], content[at + 1 :], b""])]


def in_a_message(entries, rng):
    def text():
        pieces = ["Hi", "\n", "\n", "\r\n", " ", "```", "é", "\u2028", "7", '"so"', "}", "{", ":", "\0", "[]"]
        return "".join(rng.choices(pieces, k=rng.randint(0, 4))).encode()

    game = lines(entries[: rng.randint(1, 6)])
    return [text() + game[rng.choice([0, 0, 0, 1, 300]) : rng.choice([None, None, -1, -2])] + text()]


def other_lines(entries, rng):
    """Damage in a few places, for the reader to step over."""
    rows = lines(entries[: rng.choice([1, 2, 6, len(entries)])]).splitlines(keepends=True)
    for _ in range(rng.randint(1, 3)):
        at = rng.choice([0, len(rows) - 1, rng.randrange(len(rows))])
        row = rows[at]
        cut = rng.randrange(len(row) + 1)
        rows[at] = rng.choice(
            [
                b"",
                row[:cut],
                row[cut:],
                row[:cut] + b"\n" + row[cut:],
                row + rng.choice(rows),
                b"[" + row.strip() + b"]\n",
                rng.choice(STRAY) + row,
                row + rng.choice(STRAY),
                row.strip() + rng.choice(STRAY),
                row.replace(*rng.choice(RESPELLINGS), 1),
                row.replace(b'"version":1', b'"version":2'),
            ]
        )
    return [b"".join(rows)]


def in_a_page(entries, rng):
    digits = rng.choice([base64.b64encode, base64.encodebytes])(other_lines(entries, rng)[0])
    digits = rng.choice([digits, digits, digits, digits[1:], digits + b"====", digits.rstrip(b"=\n")])
    run = b'<script type="application/x-chicago-transcript">' + digits + b"</script>"
    return [rng.choice(STRAY) + run * rng.choice([1, 1, 1, 2]) + rng.choice([b"", lines(entries[:1])])]


def other_ending(entries, rng):
    """Stops near the end, where notes, closes and the loser's last entry decide the outcome."""
    at = len(entries) - rng.choice([0, 1, 2, 3, 4, rng.randrange(30)])
    records = entries[:at]
    if at < len(entries) - 2 and rng.random() < 0.3:
        body = entries[at]["body"]
        other = SEATS[body["seat"] == "host"]
        claim = {"type": "claim", "signature": note(entries, other)["signature"]}
        records.append(signed(body | {"actions": [rng.choice([claim, {"type": "resign"}])]}))
        for seat in [other, body["seat"]][: rng.randint(0, 2)]:
            link = {"number": len(records), "previous": hash_of(records[-1]["body"]).hex()}
            records.append(signed(body | link | {"seat": seat, "actions": [{"type": "close"}]}))
    return [lines(records + [note(entries, seat) for seat in SEATS if rng.random() < 0.25])]


def copies(entries, rng):
    def one():
        alteration = rng.choice([None, None, other_lines, *ALTERATIONS[:-1]])
        return alteration(entries, rng)[0] if alteration else lines(entries[: rng.randint(1, len(entries))])

    return [one() for _ in range(rng.randint(2, 3))]


ALTERATIONS = [
    other_move,
    other_card,
    other_actions,
    other_field,
    other_order,
    other_encoding,
    other_bytes,
    in_a_message,
    other_lines,
    in_a_page,
    other_ending,
    copies,
]


@pytest.mark.parametrize("vector", INDEX, ids=lambda vector: vector["name"])
def test_vector(vector, tmp_path):
    code, games = run(JAVASCRIPT, [VECTORS / name for name in vector["files"]], tmp_path)
    assert list(games.values()) == [vector["expected"]]
    assert code == EXIT_CODES[vector["expected"]["verdict"]]


def test_fresh_games_are_finished_for_both(games, tmp_path):
    assert agreed_verdicts([lines(entries) for entries in games], tmp_path) == ["finished"] * len(games)


@pytest.mark.parametrize("alteration", ALTERATIONS, ids=lambda alteration: alteration.__name__)
def test_altered_games_get_one_verdict(alteration, games, tmp_path):
    rng = random.Random(alteration.__name__)
    files = [content for entries in games for content in alteration(entries, rng)]
    assert set(agreed_verdicts(files, tmp_path)) - {"finished"}


def test_a_spoilt_first_signature_hides_no_other_copy(games, tmp_path):
    entries = games[0][:8]
    spoilt = lines([entries[0] | {"signature": "0" * 128}])
    forked = lines([*entries, signed(entries[5]["body"] | {"ext": {}})])
    assert agreed_verdicts([spoilt, forked], tmp_path) == ["cheated"]
    assert agreed_verdicts([forked, spoilt], tmp_path) == ["cheated"]


def test_an_entry_numbered_0_within_a_game_is_an_offence(games, tmp_path):
    entries = games[0]
    content = lines([*entries[:5], signed(entries[5]["body"] | {"number": 0})])
    assert agreed_verdicts([content], tmp_path) == ["cheated"]


def test_a_later_offer_starts_no_game_from_further_down(games, tmp_path):
    body = games[0][0]["body"]
    later = signed(body | {"actions": [body["actions"][0] | {"version": 2}]})
    paths = write([lines([games[1][1], later, later])], tmp_path)
    for program in (JAVASCRIPT, PYTHON):
        [game] = run(program, paths, tmp_path)[1].values()
        assert (game["verdict"], game["game"]) == ("damaged", None)


def test_what_is_no_transcript_gets_no_verdict(games, tmp_path):
    whole = lines(games[0])
    quoted = b"".join(b"> " + line for line in whole.splitlines(keepends=True))
    not_json = [b'{"type":"note","a":%s}' % word for word in (b"NaN", b"Infinity", b"-Infinity")]
    too_late = b'> {"type":"note"}\n' * 1000 + whole
    paths = write(
        [b"", b"{}", quoted, *not_json, too_late, whole.ljust(2 * 1024 * 1024 + 1)],
        tmp_path,
    )
    paths += (VECTORS / "no-transcript").iterdir()
    for program in (JAVASCRIPT, PYTHON):
        assert run(program, [*paths, tmp_path / "absent"], tmp_path) == (2, {})


def test_a_call_without_files_is_wrong(tmp_path):
    assert run(JAVASCRIPT, [], tmp_path) == (2, {})
