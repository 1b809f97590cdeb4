import bz2
import codecs
import gzip
import io
import json
import lzma
import random
import textwrap
import unicodedata
import zipfile
from base64 import encodebytes
from email.message import EmailMessage

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from p2p_chicago.fairplay.encoding import decode
from p2p_chicago.fairplay.keys import PublicKey, is_sound, label
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Damaged, Refusal
from p2p_chicago.fairplay.report import report_of
from p2p_chicago.fairplay.transcript import MOST_RECORDS, PAGE_TAG, NotATranscript, read
from p2p_chicago.fairplay.verifier import Audit, game_of
from tests.pair import Pair, ended, entries
from tests.scenarios import ZERO, altered, no_transcripts

WHOLE = Pair().play().transcript()
TEXT = WHOLE.decode()
RECORDS = [json.loads(line) for line in TEXT.splitlines()]


def audit(data):
    return Audit([("file", data)])


def resigned():
    pair = Pair().play(entries(9))
    pair.send(pair.author.resign())
    return pair.play().transcript()


def zipped(data):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as folder:
        folder.writestr("game.jsonl", data)
    return archive.getvalue()


def sound_records(data):
    return [record for _line, record in read(data) if not isinstance(record, Refusal)]


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


FORMS = {
    "crlf": WHOLE.replace(b"\n", b"\r\n"),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16-be without a bom": TEXT.encode("utf-16-be"),
    "blank lines and trailing spaces": b"\n" + WHOLE.replace(b"\n", b"  \n\n"),
    "utf-32": TEXT.encode("utf-32"),
    "lone carriage returns": WHOLE.replace(b"\n", b"\r"),
    "indented": textwrap.indent(TEXT, "    ").encode(),
    "no last newline": WHOLE[:-1],
    "jq": "\n".join(json.dumps(reversed_keys(record), indent=2) for record in RECORDS).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_transcript_survives_how_it_is_saved(form):
    again = audit(FORMS[form])
    assert (again.verdict, again.referee.hashes) == ("finished", audit(WHOLE).referee.hashes)


AROUND = [
    ("Hi Tom,\n\nhere is the game:\n", ""),
    ("", "\n-- \nSent from my phone\n"),
    ("```jsonl\r\n", "```\r\n"),
    ("Voilà : ", "« Bises », Léa :-}"),
    ("<pre>", "</pre>"),
    ("", "\0" * 512),
    ("2 games to 1!\n", "[1] my fingerprint is " + "6c43" * 8),
]


@pytest.mark.parametrize("before, after", AROUND)
@pytest.mark.parametrize("form", ["jq", "crlf"])
def test_text_around_a_game_is_passed_over(before, after, form):
    found = audit(before.encode() + FORMS[form] + b"\n" + after.encode())
    assert (found.verdict, found.passed_over) == ("finished", {"file"})
    assert report_of(found) == report_of(audit(WHOLE))
    assert not audit(FORMS[form]).passed_over


def test_no_piece_of_a_record_is_passed_over():
    first, *middle, last = resigned().splitlines(keepends=True)
    for cut in (*range(1, 30), *range(-30, -2)):
        for piece in (last[:cut], last[cut:]):
            found = audit(b"".join([b"Hi\n", first, *middle, piece, b"\nBye\n"]))
            assert (found.verdict, found.problem.line) == ("damaged", len(middle) + 3)
        for piece in (first[:cut], first[cut:]):
            found = audit(b"".join([b"Hi\n", piece, b"\n", *middle, last]))
            assert (found.verdict, found.problem.line) == ("damaged", 2)


def test_a_file_saved_as_windows_1252_is_told_to_be_utf_8():
    found = audit(TEXT.encode("cp1252"))
    assert found.verdict == "damaged" and "as UTF-8" in str(found.problem.text)


def test_accents_that_were_split_from_their_letters_are_named():
    found = audit(unicodedata.normalize("NFD", TEXT).encode())
    assert found.verdict == "damaged" and "accents" in str(found.problem.text)


def test_one_changed_character_is_damage_on_its_line():
    data, dice = resigned(), random.Random(0)
    for _ in range(400):
        place = dice.randrange(len(data) - 1)
        byte = dice.choice(b'0123456789abcdefABxyz"{}[],:\\\xff'.replace(data[place : place + 1], b""))
        found = audit(data[:place] + bytes([byte]) + data[place + 1 :])
        assert found.verdict in ("damaged", "unsupported")
        assert found.problem.line == data.count(b"\n", 0, place) + 1


def test_a_dropped_repeated_or_swapped_line_is_named():
    lines = resigned().splitlines(keepends=True)
    for n in range(len(lines) - 1):
        before, line, after = lines[:n], lines[n], lines[n + 1 :]
        for changed, named in [
            (after, n + 1),
            ([line, line, *after], n + 2),
            ([after[0], line, *after[1:]], n + 1),
        ]:
            found = audit(b"".join(before + changed))
            assert (found.verdict, found.problem.line) == ("damaged", named)


def test_a_file_cut_at_a_line_end_is_unfinished_until_the_ending_is_in_it():
    lines, ending = WHOLE.splitlines(keepends=True), len(Pair().play(ended).entries)
    for length in (*range(1, 8), *range(ending - 4, len(lines))):
        assert audit(b"".join(lines[:length])).verdict == ("unfinished" if length < ending else "finished")


@pytest.mark.parametrize(
    "data, reason",
    [
        (b"", "empty"),
        (b"<html><p>A game", "web page"),
        (b"[" * 10_000, "no signed"),
        (WHOLE * 60, "over 2 MiB"),
        (zipped(WHOLE), "zip archive"),
        (no_transcripts()["game.rtf"], "RTF"),
        (no_transcripts()["list.json"], "JSON list"),
        (json.dumps(RECORDS, indent=2).encode(), "JSON list"),
        (b'{"type": "module", "body": {}}', "no signed"),
    ],
    ids=["empty", "web", "nested", "large", "zip", "rtf", "list", "indented list", "other json"],
)
def test_what_is_no_transcript_says_why(data, reason):
    with pytest.raises(NotATranscript, match=reason):
        audit(data)


PAGE = f"<!DOCTYPE html>\n<p>A game\n{PAGE_TAG}\n{encodebytes(WHOLE).decode()}</script>\n"


def mail(encoding):
    message = EmailMessage()
    message.set_content(TEXT, cte=encoding)
    return bytes(message)


WRAPPED = {
    "margin": (no_transcripts()["margin.txt"], "before each"),
    "margin on indented records": (textwrap.indent(FORMS["jq"].decode(), "| ").encode(), "before each"),
    "numbered": (
        "".join(f"{n:6}\t{line}\n" for n, line in enumerate(TEXT.splitlines())).encode(),
        "before each",
    ),
    "gzip": (gzip.compress(WHOLE), "Unpack"),
    "short lines": (textwrap.fill(TEXT).encode(), "wrapped"),
    "bzip2": (bz2.compress(WHOLE), "Unpack"),
    "xz": (lzma.compress(WHOLE, preset=0), "Unpack"),
    "reply": (no_transcripts()["reply.txt"], "attachment"),
    "reply to a reply, in short lines": (textwrap.indent(textwrap.fill(TEXT), ">> ").encode(), "attachment"),
    "quoted page": (textwrap.indent(PAGE, "> ").encode(), "attachment"),
    "mail": (mail("quoted-printable"), "attachment"),
    "mail in base64": (mail("base64"), "attachment"),
    "half a page in a fence": (f"```html\n{PAGE[:999]}\n```".encode(), "web page"),
}


@pytest.mark.parametrize("form", WRAPPED)
def test_an_intact_game_in_a_wrapping_is_never_called_altered(form):
    data, next_step = WRAPPED[form]
    with pytest.raises(NotATranscript, match=next_step):
        audit(data)


@pytest.mark.parametrize("width, newline", [(998, "\n"), (998, "\r\n")])
def test_lines_wrapped_by_a_mailer_are_named_as_the_damage(width, newline):
    wrapped = newline.join(piece for line in TEXT.splitlines() for piece in textwrap.wrap(line, width))
    damage = next(item for _line, item in read(wrapped.encode()) if isinstance(item, Refusal))
    assert "mail program" in damage.text.template
    assert audit(wrapped.encode()).verdict == "damaged"


@pytest.mark.parametrize("before, after", [*AROUND, ("> Who won?\n\n", "")])
def test_text_around_a_page_is_passed_over(before, after):
    assert report_of(audit(f"{before}{PAGE}{after}".encode())) == report_of(audit(WHOLE))


def test_a_page_under_a_game_does_not_stand_in_for_it():
    assert report_of(audit(resigned() + PAGE.encode())) == report_of(audit(resigned()))


@pytest.mark.parametrize(
    "tail",
    [b'{"a":' * 100_000, b'{"type":"entry","body":' + b"9" * 9000 + b"}", b"{}\n" * 5000],
    ids=["nested", "long number", "many"],
)
def test_outlandish_records_are_damage(tail):
    found = audit(WHOLE + tail)
    assert (found.verdict, found.problem.line) == ("damaged", len(RECORDS) + 1)
    assert len(audit(tail + b"\n" + WHOLE).referee.entries) == len(RECORDS)


def test_a_file_built_to_be_parsed_over_and_over_is_given_up(monkeypatch):
    tries = []
    real = json.JSONDecoder.raw_decode
    monkeypatch.setattr(
        json.JSONDecoder, "raw_decode", lambda *args, **kw: tries.append(1) or real(*args, **kw)
    )
    assert audit(WHOLE + b'{"a":' * 90 + b"[" + b"0," * 900_000).verdict == "damaged"
    assert len(tries) < 10


def test_damage_costs_only_the_records_that_it_touches():
    data, dice = resigned(), random.Random(1)
    lines = data.splitlines(keepends=True)
    for _ in range(300):
        start = dice.choice([dice.randrange(2, len(data)), len(b"".join(lines[: dice.randint(1, 9)])) - 1])
        end = start + dice.choice([1, 1, 7, 600])
        filler = dice.choice([b"", b'"', b"{", b"[", b"\\", b"\xe2", bytes(end - start)])
        spoilt = data[:start] + filler + data[end:]
        untouched = [decode(line[:-1]) for line in lines if line[:-1] in spoilt]
        assert [record for record in sound_records(spoilt) if record in untouched] == untouched


def test_a_mark_of_utf_8_gets_past_a_zeroed_start():
    assert sound_records(codecs.BOM_UTF8 + bytes(512) + WHOLE[512:]) == sound_records(WHOLE)[1:]


def test_copies_damaged_at_different_places_give_the_whole_chain_in_any_order():
    lines, dice = resigned().splitlines(keepends=True), random.Random(2)
    whole = audit(b"".join(lines)).referee
    harms = [
        lambda line: b"",
        lambda line: line[:60],
        lambda line: line.replace(b'"game":"', b'"game":"0'),
        lambda line: line.replace(whole.ledger.game.encode(), b"0" * 64),
        lambda line: line.replace(b"Tom", b"Tim").replace(b'"number":', b'"number":1'),
    ]
    for _ in range(40):
        copies = [list(lines), list(lines)]
        for turn, place in enumerate(dice.sample(range(len(lines)), 4)):
            copies[turn % 2][place] = dice.choice(harms)(lines[place])
        files = [b"".join(copy) for copy in copies]
        assert {game_of(data) for data in files} == {whole.ledger.game}
        for order in (files, files[::-1]):
            assert Audit(zip("ab", order, strict=True)).referee.entries == whole.entries


def test_another_games_offer_cannot_take_over_the_copies():
    decoy = Pair(1).transcript() + b"".join(WHOLE.splitlines(keepends=True)[1:3])
    assert game_of(decoy) == game_of(WHOLE)
    assert Audit([("decoy", decoy), ("real", WHOLE)]).outcome == audit(WHOLE).outcome


def test_the_neutral_key_signs_anything_for_the_library_and_nothing_for_us():
    neutral = (1).to_bytes(32, "little")
    signature = neutral + bytes(32)
    Ed25519PublicKey.from_public_bytes(neutral).verify(signature, label("sign-entry") + b"anything")
    assert not PublicKey(neutral.hex()).signed("sign-entry", b"anything", signature.hex())


def test_every_point_of_small_order_is_unsound():
    """Doubling a point takes y to (y² + x²) / (2 + x² − y²); three doublings of these give the neutral y."""
    p = 2**255 - 19
    d = -121665 * pow(121666, -1, p)
    c = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
    for start in (0, 1, p - 1, c, p - c):
        y = start
        for _ in range(3):
            xx = (y * y - 1) * pow(d * y * y + 1, -1, p)
            y = (y * y + xx) * pow(2 + xx - y * y, -1, p) % p
        assert y == 1
        assert not any(is_sound((start + sign).to_bytes(32, "little").hex()) for sign in (0, 2**255))


def test_reading_stops_at_more_records_than_any_game_has():
    first = WHOLE.splitlines(keepends=True)[0]
    *records, (_, last) = read(first * (MOST_RECORDS + 5))
    assert len(records) == MOST_RECORDS and "No game has more" in str(last.text)


@pytest.mark.parametrize("change", [{"number": 1}, {"previous": ZERO}, {"game": ZERO}, {"seat": "guest"}])
def test_an_offer_is_the_hosts_entry_0_and_follows_nothing(change):
    with pytest.raises(Damaged, match="offer"):
        Referee(altered(Pair().entries[0], **change))
