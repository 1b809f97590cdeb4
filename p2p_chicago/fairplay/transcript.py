"""Reading a transcript as editors, mailers and `jq` leave it, and rebuilding the signed bytes."""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import msgspec

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.encoding import decode, encode
from p2p_chicago.fairplay.records import Record, Whole
from p2p_chicago.fairplay.refusals import Damaged, Refusal
from p2p_chicago.fairplay.versions import check_needs
from p2p_chicago.text import Text, decode_text, excerpt

LARGEST_FILE = 2 * 2**20
MOST_RECORDS = 1000
DEEPEST = 32
MOST_DIGITS = 100
#: In a web page, a transcript follows this in base64.
PAGE_TAG = '<script type="application/x-chicago-transcript">'

_LOOKS_LIKE_ONE = re.compile(r'"(?:signature|seed_commitment)"[ \t\r\n]*:[ \t\r\n]*"[0-9a-f]{16}')
#: What a whole, torn or altered record leaves in a text, and a greeting does not.
_TRACE = re.compile(r'(?P<start>^[ \t]*\{|\{[ \t\r\n]*")|"[a-z_]+"[ \t\r\n]*:|"\}|\x00', re.MULTILINE)
_SPACE = re.compile(r"[ \t\r\n]*")
_CARRIED = re.compile(PAGE_TAG + r"([A-Za-z0-9+/= \t\r\n]*)</script>")
_BASE64 = re.compile("[A-Za-z0-9+/]*={0,2}")
_NO_WHOLE_PAGE = Text("It is a web page with no whole transcript in it. Get the raw file, or the page again.")
_PACKED = Text("It is an archive, or is compressed. Unpack it first.")
_FROM_A_MAIL = Text(
    "It is a mail, or is quoted from one. Have the game sent as an attachment, and save that."
)
#: By how they start.
_OTHER_FORMATS = {
    "<": _NO_WHOLE_PAGE,
    "PK\x03\x04": Text("It is a zip archive, or an office document. Take the transcript out of it first."),
    "\x1f\ufffd|BZh[1-9]1AY|\ufffd7zXZ|7z\ufffd|Rar!\x1a": _PACKED,
    r"\{\\rtf": Text("It was saved as rich text (RTF). Save it again as plain text."),
    r'\[[ \t\r\n]*\{[ \t\r\n]*"': Text("Its records were put in a JSON list. `jq '.[]'` takes them out."),
}
#: By what they hold. A mailer also cuts long lines, so taking its marks away would not be enough.
_WRAPPINGS = {
    "\x00ustar": _PACKED,
    r'(?m)^[ \t]*>.*(?:"signature"|"seed_commitment"|x-chicago-transcript)': _FROM_A_MAIL,
    r"(?m)^Content-Transfer-Encoding: (?:quoted-printable|base64)": _FROM_A_MAIL,
}


class NotATranscript(BadInput):
    pass


class _Needs(msgspec.Struct):
    """The part of entry 0 that every later format keeps."""

    version: Whole
    rules_version: Whole
    requires: list[str]


def dump(records: Iterable[Record]) -> bytes:
    return b"".join(encode(record) + b"\n" for record in records)


def read(
    data: bytes, passed_over: Callable[[], None] = lambda: None, in_page: Callable[[], None] = lambda: None
) -> Iterator[tuple[int, Record | Refusal]]:
    """Each record, or what is wrong with it, with its line number. Raises `NotATranscript`.

    Text that is not JSON ends the reading, unless it lies around the game: then `passed_over` is called.
    `in_page` is called if the file is a web page that carries the transcript.
    """
    text = _text_of(data, in_page)
    line, counted, start = 1, 0, _start_of_game(text)
    if start > _skip_space(text, 0):
        passed_over()
    end = trace = -1
    for count in range(MOST_RECORDS + 1):
        if start == len(text):
            return
        if count and trace < start and text[start] != "{":
            found = _TRACE.search(text, start)
            trace = found.start() if found else len(text)
        if trace == len(text) and (text[start] == "`" or "\n" in text[end:start]):
            passed_over()
            return
        line, counted = line + text.count("\n", counted, start), start
        if count == MOST_RECORDS:
            yield line, Damaged(Text("No game has more than {most} records.", most=MOST_RECORDS))
            return
        try:
            record, end = _record_at(text, start, first=count == 0)
        except (ValueError, RecursionError) as error:
            yield line, Damaged(_why_unreadable(error, text[start:]))
            return
        yield line, record
        start = _skip_space(text, end)


def carried_by_page(data: bytes) -> bytes | None:
    """The transcript in a game's web page. None for any other file."""
    text = decode_text(data)
    return _carried(text) if _is_page(text) else None


def _is_page(text: str) -> bool:
    return text.startswith("<", _skip_space(text, 0))


def _carried(text: str) -> bytes | None:
    if len(found := _CARRIED.findall(text)) != 1:
        return None
    digits = "".join(found[0].split())
    return b64decode(digits) if len(digits) % 4 == 0 and _BASE64.fullmatch(digits) else None


def _text_of(data: bytes, in_page: Callable[[], None]) -> str:
    if len(data) > LARGEST_FILE:
        raise NotATranscript(
            Text("It is over {size} MiB, far more than any transcript.", size=LARGEST_FILE >> 20)
        )
    text = decode_text(data)
    if (_is_page(text) or not _LOOKS_LIKE_ONE.search(text)) and (carried := _carried(text)) is not None:
        in_page()
        text = decode_text(carried)
    if not text.strip():
        raise NotATranscript(Text("It is empty."))
    for start, what in _OTHER_FORMATS.items():
        if re.compile(start).match(text, _skip_space(text, 0)):
            raise NotATranscript(what)
    for mark, what in _WRAPPINGS.items():
        if re.search(mark, text):
            raise NotATranscript(what)
    if not _LOOKS_LIKE_ONE.search(text):
        if "<!DOCTYPE html>" in text:
            raise NotATranscript(_NO_WHOLE_PAGE)
        raise NotATranscript(Text("It holds no signed entry. `chicago games` lists your transcripts."))
    return text


def _start_of_game(text: str) -> int:
    """Where the first record starts or, if it has lost its start, the line of what is left of it."""
    trace = _TRACE.search(text)
    assert trace is not None  # `_LOOKS_LIKE_ONE` found a key
    return _skip_space(text, trace.start() if trace["start"] else text.rfind("\n", 0, trace.start()) + 1)


def _skip_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def _record_at(text: str, start: int, first: bool) -> tuple[Record | Refusal, int]:
    end = text.find("\n", start)
    if end > 0 and text.endswith('"}', start, end):
        with suppress(Damaged, UnicodeError):  # nearly every line is already the signed bytes
            return decode(text[start:end].encode()), end
    value, end = _LENIENT.raw_decode(text, start)
    _check_depth(value)
    signed = encode(value)
    try:
        if first:
            _check_later_format(value)
        return decode(signed), end
    except Refusal as refusal:
        return refusal, end


def _check_depth(value: object, room: int = DEEPEST) -> None:
    """The interpreter has a limit too, but not the same in every version."""
    if isinstance(value, dict | list):
        if not room:
            raise RecursionError
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, room - 1)


def _check_later_format(value: object) -> None:
    match value:
        case {"body": {"actions": [offer, *_]}}:
            with suppress(msgspec.ValidationError):
                needs = msgspec.convert(offer, _Needs)
                check_needs(needs.version, needs.rules_version, needs.requires)


class _DuplicateKey(ValueError):
    pass


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise _DuplicateKey(key)
        found[key] = value
    return found


def _refuse(number: str) -> None:
    raise ValueError(number)


def _integer(digits: str) -> int:
    if len(digits.lstrip("-")) > MOST_DIGITS:
        raise ValueError(digits)
    return int(digits)


_LENIENT = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=_integer, parse_float=_refuse, parse_constant=_refuse
)


def _why_unreadable(error: Exception, rest: str) -> Text:
    if isinstance(error, _DuplicateKey):
        return Text('The key "{key}" is there twice.', key=excerpt(str(error)))
    if isinstance(error, RecursionError):
        return Text("The record is nested far too deep.")
    with suppress(ValueError, RecursionError):
        if isinstance(_LENIENT.raw_decode(rest.replace("\r", "").replace("\n", ""))[0], dict):
            return Text(
                "Line breaks split the record that starts here, as when a mail program wraps long lines."
                " Have the game sent as an attachment."
            )
    return Text("The record that starts here cannot be read: it was altered or cut short.")
