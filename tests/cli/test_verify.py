import json
import os
import re
import subprocess
import sys

import msgspec
import pytest

import p2p_chicago
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import Close
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.rules import Game, Layout, Ruleset, parse_move
from p2p_chicago.storage.data_folder import Home
from tests.launcher import chicago
from tests.pair import IDENTITIES, Pair, entries
from tests.stored import home_of
from tests.vectors import PROTOCOL

VECTORS = PROTOCOL / "vectors"
WHOLE = VECTORS / "whole-game.jsonl"
LEA, TOM = (fingerprint(identity.key) for identity in IDENTITIES.values())


def verify(*names, lang="en"):
    done = chicago("verify", "--lang", lang, *(f"{name}.jsonl" for name in names), cwd=VECTORS)
    return done.returncode, " ".join(done.stdout.split())


@pytest.mark.parametrize(
    "names, status, words",
    [
        (["whole-game"], 0, ["FINISHED", LEA, TOM, "takes street", "against their seals"]),
        (["closes-missing"], 0, ["A closing entry is missing: only"]),
        (["resigned-by-note"], 0, ["resigned"]),
        (["drawn-game"], 0, ["A draw"]),
        (["note-never-claimed"], 3, ["UNFINISHED. Léa won: Tom resigned", "Tom signed a resignation"]),
        (["lead-one-short"], 3, ["UNFINISHED", "no winner", "'s turn to sign"]),
        (["two-notes"], 3, ["UNFINISHED. A draw: both players resigned."]),
        (["note-after-the-ending"], 0, ["It is void"]),
        (["late-move-signed-again-to-draw"], 0, ["FINISHED. This copy claims a draw"]),
        (["lead-for-tino-in-a-torn-file"], 5, ["This copy claims a win", "That blames nobody. Ask"]),
        (["offer-altered-in-the-longer-copy-a", "offer-altered-in-the-longer-copy-b"], 5, ["Tom won"]),
        (["lead-out-of-reach"], 3, ["UNFINISHED", " won, ", "cannot close the gap"]),
        (["text-around-the-game"], 0, ["FINISHED", "passed over"]),
        (["practice-with-odd-names"], 3, ["practice game", r'"Zoé \"Z\" \\ ??']),
        (["false-seed"], 4, ["Tom (guest) won by forfeit", "CHEATED. The host cheated", LEA, "Line 3"]),
        (["two-signed-endings-a", "two-signed-endings-b"], 4, ["two-signed-endings-b.jsonl: Line"]),
        (["line-dropped"], 5, ["DAMAGED", "blames nobody", "Line 4", "The valid part: 3 signatures"]),
        (["later-format"], 6, ["UNSUPPORTED", "Upgrade"]),
        (["whole-game", "later-rules", "drawn-game", "false-seed"], 6, ["4 games: FINISHED 2, CHEATED 1"]),
    ],
)
def test_the_report_and_the_exit_status(names, status, words):
    code, report = verify(*names)
    assert code == status and [word for word in words if word not in report] == []


def as_json(command, name):
    return json.loads(chicago(command, "--json", VECTORS / f"{name}.jsonl").stdout)


def test_who_resigns_and_then_places_a_winning_tile_has_lost():
    code, words = verify("winning-tile-after-a-note")
    assert code == 0 and "FINISHED. Léa won: Tom resigned." in words
    report = as_json("verify", "winning-tile-after-a-note")
    richer = max(report["money"], key=report["money"].get)
    assert report["players"][richer]["name"] == "Tom"
    assert report["resigned"] == richer != report["winner"] == report["outcome"]["winner"]
    assert as_json("replay", "winning-tile-after-a-note")["resigned"] == richer
    shown = chicago("replay", VECTORS / "winning-tile-after-a-note.jsonl").stdout
    assert "Tom resigns. Léa is the new boss." in shown


def test_two_resignations_are_a_draw():
    report = as_json("verify", "resign-entry-beside-a-note")
    assert (report["verdict"], report["winner"], report["resigned"]) == ("finished", None, None)
    assert "both players resigned" in chicago("replay", VECTORS / "resign-entry-beside-a-note.jsonl").stdout


def test_a_losers_copy_with_a_late_move_signed_again_is_only_a_claim():
    code, words = verify("late-move-signed-again")
    assert "This copy claims a win for Tom, by moves that Léa has not answered." in words
    assert code == 0 and "Ask Léa for their copy" in words and not re.search(r"\bwon\b", words)
    assert as_json("verify", "late-move-signed-again")["outcome"]["confirmed"] is False
    assert "claims a win for Tom" in chicago("replay", VECTORS / "late-move-signed-again.jsonl").stderr
    code, words = verify("late-move-signed-again", "late-move-signed-again-beside-the-game-b")
    assert code == 4 and words.startswith("Léa (host) won by forfeit.")


@pytest.mark.parametrize("margin, cause", [(b"| ", "before each of its lines"), (b"> ", "quoted")])
def test_an_intact_game_behind_a_margin_is_not_a_transcript(margin, cause):
    data = b"".join(margin + line for line in WHOLE.read_bytes().splitlines(keepends=True))
    done = chicago("verify", "-", input=data)
    assert (done.returncode, done.stdout) == (2, "")
    assert "is not a transcript" in done.stderr and cause in done.stderr


def test_a_spoilt_copy_beside_a_sound_one(tmp_path):
    (tmp_path / "spoilt.jsonl").write_bytes(WHOLE.read_bytes().replace(b"place 1", b"place 2", 1))
    code, report = verify("whole-game", tmp_path / "spoilt")
    assert code == 5
    assert report.startswith(f"Léa won, $140,000 to $70,000. {tmp_path / 'spoilt.jsonl'}: DAMAGED.")


@pytest.mark.parametrize("name", ["line-dropped", "line-repeated", "first-line-dropped", "false-tile"])
def test_places_are_given_by_line_alone(name):
    report = verify(name)[1]
    assert "Line " in report and not re.search(r"[Ee]ntry \d", report)


@pytest.mark.parametrize("name", ["Lé\N{CYRILLIC SMALL LETTER A}", "Léa ", "Léa"])
def test_a_cheat_under_our_name_is_not_taken_for_us(name, tmp_path):
    pair = Pair(names={"host": "Léa", "guest": name}).play(entries(3))
    home_of("host")
    (tmp_path / "game.jsonl").write_bytes(dump([*pair.entries, pair.author.sign([Close()])]))
    report = verify(tmp_path / "game")[1]
    assert report.startswith("Léa (host) won by forfeit.") and "Léa cheated" not in report
    assert f"The guest cheated. The cheat has the fingerprint {TOM}" in report
    assert "That is your opponent, not you." in report

    (tmp_path / "game.jsonl").write_bytes(dump([*pair.entries, pair.author.resign()]))
    assert "Léa (host) won: " in verify(tmp_path / "game")[1]


def test_an_accusation_says_whose_key_it_is_and_makes_no_identity():
    folder = Home.find().folder
    assert "That is" not in verify("false-seed")[1] and not folder.exists()
    Home(folder).identity()
    assert "neither key is yours" in verify("false-seed")[1]
    home_of("host")
    assert "That is your own key" in verify("false-seed")[1]
    (folder / "identity.json").write_text("{")
    assert verify("false-seed")[0] == 4


def test_json_keeps_the_outcome_of_a_bad_game_and_mentions_text_around_it():
    data = b"Hi\n" + (VECTORS / "loser-closes-falsely.jsonl").read_bytes()
    done = chicago("verify", "--json", "-", input=data)
    report = json.loads(done.stdout)
    assert (done.returncode, report["winner"]) == (4, None) and "passed over" in done.stderr
    seat = report["players"]["tony"]["seat"]
    assert report["outcome"] == {"winner": "tony", "by": "forfeit", "seat": seat, "confirmed": True}


def test_in_french():
    report = verify("false-seed", lang="fr")[1]
    assert "Tom (invité) a gagné par forfait" in report and "TRICHE. L'hôte a triché" in report


def test_json_from_standard_input_is_what_the_library_gives():
    report = json.loads(chicago("verify", "--json", "-", input=WHOLE.read_bytes()).stdout)
    assert report | {"files": ["copy 1"]} == p2p_chicago.verify(WHOLE.read_bytes())
    assert report["entries"] == WHOLE.read_bytes().count(b"\n")
    assert report["winner"] == max(report["money"], key=report["money"].get)
    assert {player["name"]: player["fingerprint"] for player in report["players"].values()} == {
        "Léa": LEA,
        "Tom": TOM,
    }
    with pytest.raises(p2p_chicago.ChicagoError):
        p2p_chicago.verify(b"")


@pytest.mark.parametrize(
    "vector, key, status",
    [
        ("whole-game", TOM.upper(), 0),
        ("whole-game", "0" * 32, 1),
        ("whole-game", TOM[:8], 2),
        ("offer-alone", TOM, 1),
    ],
)
def test_expect(vector, key, status):
    done = chicago("verify", "--expect", key, VECTORS / f"{vector}.jsonl")
    assert done.returncode == status
    assert ("did not play" in done.stderr) == (status == 1)


def test_what_is_no_transcript_exits_2_and_spares_the_rest(tmp_path):
    (tmp_path / "page").write_text("<!doctype html>")
    (tmp_path / "empty").touch()
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(2**30)
    done = chicago("verify", "page", "empty", "huge", ".", "no\x1b[2Jsuch", "x" * 5000, WHOLE, cwd=tmp_path)
    assert done.returncode == 2 and "FINISHED" in done.stdout
    reasons = ["web page", "is empty", "over 2 MiB", "is a folder", "no such file", "cannot be read"]
    assert all(reason in line for reason, line in zip(reasons, done.stderr.splitlines(), strict=True))


@pytest.mark.parametrize("locale", [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "cp1252"}])
def test_a_poor_locale(tmp_path, locale):
    folder = tmp_path / "Téléchargements"
    folder.mkdir()
    (folder / "Zoé.jsonl").write_bytes((VECTORS / "practice-with-odd-names.jsonl").read_bytes())
    env = os.environ | locale | {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "CHICAGO_HOME": str(folder)}
    assert chicago("verify", "--lang=fr", folder / "Zoé.jsonl", env=env).returncode == 3
    assert chicago("whoami", "--name", "Zoé", env=env).returncode == 0
    assert '"Zoé"'.encode() in (folder / "settings.json").read_bytes()


def test_a_reader_who_leaves_early_causes_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    done = chicago("verify", WHOLE, stdout=writer)
    os.close(writer)
    assert done.stderr == ""


def test_verify_loads_neither_the_network_nor_the_screen():
    imports = chicago("verify", WHOLE, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "ed25519" in imports
    heavy = ("trio", "prompt_toolkit", "x509", "numpy", "filelock", "p2p_chicago.session")
    assert not [name for name in heavy if f" {name}\n" in imports]


@pytest.mark.parametrize("vector", ["whole-game", "short-deck", "chosen-start-without-cards"])
def test_replay_json_is_enough_to_play_the_game_again(vector):
    told = json.loads(chicago("replay", "--json", VECTORS / f"{vector}.jsonl").stdout)
    layout = Layout(told["numbers"], told["starts"], told["rackets"])
    game = Game(msgspec.convert(told["ruleset"], Ruleset), layout, told["cards"], told["tiles"])
    for move in told["moves"]:
        assert game.position.actor == move["by"]
        game.play(parse_move(move["move"]))
    assert game.over and game.position.money == told["money"]


@pytest.mark.parametrize("vector, status", [("name-changed", 5), ("false-seed", 4), ("offer-alone", 2)])
def test_replay_refuses_a_file_with_no_valid_deal(vector, status):
    done = chicago("replay", "--json", VECTORS / f"{vector}.jsonl")
    assert (done.returncode, done.stdout) == (status, "")


def test_replay_shows_a_won_game_whatever_the_loser_signs_later():
    done = chicago("replay", "--json", VECTORS / "loser-closes-falsely.jsonl")
    assert json.loads(done.stdout)["moves"] == json.loads(chicago("replay", "--json", WHOLE).stdout)["moves"]
    assert done.returncode == 4 and done.stderr.startswith("Léa (host) won by forfeit.")
    assert "The guest cheated" in done.stderr and TOM in done.stderr


@pytest.mark.parametrize("command", ["replay", "analyse"])
def test_the_valid_part_of_a_damaged_game_is_shown(command, tmp_path):
    start = b"".join(WHOLE.read_bytes().splitlines(keepends=True)[:9])
    (tmp_path / "cut").write_bytes(start)
    (tmp_path / "torn").write_bytes(start + b'{"body":')
    cut, torn = (chicago(command, tmp_path / name) for name in ("cut", "torn"))
    assert (cut.returncode, torn.returncode) == (0, 5) and torn.stdout == cut.stdout != ""
    assert "Line 10" in torn.stderr and "Only the valid part" in torn.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("ending, status", [("$1 >/dev/full", 1), ("$1 >&-", 0), ("- <&-", 2)])
def test_full_or_closed_streams(ending, status):
    done = subprocess.run(
        ["sh", "-c", f'"$0" -m p2p_chicago verify {ending}', sys.executable, WHOLE], stderr=subprocess.PIPE
    )
    assert done.returncode == status and b"Traceback" not in done.stderr and b"ignored" not in done.stderr
