"""Reading a transcript even after an editor, a mailer or `jq` changed it: section 7 of the spec.

The reader searches the text for JSON objects, and keeps those whose "type" is that of a record. It ignores
line ends, so a record is found whatever happened to its neighbours. The text that is left over is damage,
unless it comes before or after the game and holds no piece of a record.
"""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.encoding import decode, encode
from p2p_chicago.fairplay.likely_cause import UNREADABLE, why_no_transcript, why_unreadable
from p2p_chicago.fairplay.records import Record, Whole
from p2p_chicago.fairplay.refusals import Damaged, Refusal
from p2p_chicago.fairplay.versions import check_needs
from p2p_chicago.text import Text, decode_text, excerpt

LARGEST_FILE = 2 * 2**20
MOST_RECORDS = 1000
#: In a game's web page, the transcript follows this tag, in base64.
PAGE_TAG = '<script type="application/x-chicago-transcript">'

#: Limits on the search for records in one file. After a parse fails, the search starts again one character
#: further on, so a hostile file could have the same text parsed many times.
_MOST_PARSED = 2 * LARGEST_FILE
_MOST_TRIES = 4000
#: The longest line that `_as_written` reads; a longer one takes the slower JSON search. An honest entry is
#: under 8,000 bytes.
_USUAL_LINE = 2**14

#: The start of a JSON object. A `[` before it is matched too, so that a JSON list is skipped whole.
_OPENING = re.compile(r'(?:\[[ \t\r\n]*)?\{[ \t\r\n]*"')
#: Pieces of JSON. Text that holds one is a broken record, and not harmless prose such as a greeting.
_TRACE = re.compile(r'^[ \t]*\{|\{"|"\}|"[a-z_]+"[ \t\r\n]*:', re.MULTILINE)
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_CARRIED = re.compile(PAGE_TAG + r"([A-Za-z0-9+/= \t\r\n]*)</script>")
_BASE64 = re.compile("[A-Za-z0-9+/]*={0,2}")
#: This decoder only finds where a JSON value ends, so `len` stands in for converting numbers.
_ANY_JSON = json.JSONDecoder(parse_int=len, parse_float=len)


class NotATranscript(BadInput):
    pass


class _Found(NamedTuple):
    start: int
    end: int
    #: The record, or the reason why it is malformed.
    record: Record | Refusal


class _Needs(msgspec.Struct):
    """The version fields of entry 0. Every later format keeps them, so a newer game can be recognised."""

    version: Whole
    rules_version: Whole
    requires: list[str]


def dump(records: Iterable[Record]) -> bytes:
    return b"".join(encode(record) + b"\n" for record in records)


def read(
    data: bytes, passed_over: Callable[[], None] = lambda: None, in_page: Callable[[], None] = lambda: None
) -> Iterator[tuple[int, Record | Refusal]]:
    """Each record, and each piece of damage, with its line number. Raises `NotATranscript`.

    `passed_over` is called if harmless text before or after the records is skipped, and `in_page` if a web
    page carries the transcript.
    """
    if len(data) > LARGEST_FILE:
        raise NotATranscript(
            Text("It is over {size} MiB, far more than any transcript.", size=LARGEST_FILE >> 20)
        )
    text = decode_text(data)
    records = _records_of_transcript(text)
    if records is None and (carried := _carried(text)) is not None:
        in_page()
        text = decode_text(carried)
        records = _records_of_transcript(text)
    if records is None:
        raise NotATranscript(why_no_transcript(text))
    line = 1
    counted = 0
    for start, item in _with_stray_text(text, records, passed_over):
        line += text.count("\n", counted, start)
        counted = start
        yield line, item


def carried_by_page(data: bytes) -> bytes | None:
    """The transcript in a game's web page. None for any other file."""
    text = decode_text(data)
    return _carried(text) if text.lstrip().startswith("<") else None


def _carried(text: str) -> bytes | None:
    if len(found := _CARRIED.findall(text)) != 1:
        return None
    digits = "".join(found[0].split())
    return b64decode(digits) if len(digits) % 4 == 0 and _BASE64.fullmatch(digits) else None


def _records_of_transcript(text: str) -> Iterator[_Found] | None:
    """The records in `text`, or None if it is no transcript.

    In a transcript, at least one record begins a line or directly follows another record.
    """
    records = _search(text)
    seen: list[_Found] = []
    for found in islice(records, MOST_RECORDS):
        before = text[seen[-1].end if seen else 0 : found.start]
        seen.append(found)
        if not _NOT_SPACE.search(before.rpartition("\n")[2]):
            return chain(seen, records)
    return None


def _with_stray_text(
    text: str, records: Iterator[_Found], passed_over: Callable[[], None]
) -> Iterator[tuple[int, Record | Refusal]]:
    def stray(start: int, end: int, between_records: bool) -> Iterator[tuple[int, Refusal]]:
        if first := _NOT_SPACE.search(text, start, end):
            trace = _TRACE.search(text, start, end)
            if trace or between_records:
                at = (trace or first).start()
                yield at, Damaged(why_unreadable(text[at:end]))
            else:
                passed_over()

    end = 0
    for count, found in enumerate(records):
        yield from stray(end, found.start, between_records=count > 0)
        if count == MOST_RECORDS:
            yield found.start, Damaged(Text("No game has more than {most} records.", most=MOST_RECORDS))
            return
        yield found.start, found.record
        end = found.end
    yield from stray(end, len(text), between_records=False)


def _search(text: str) -> Iterator[_Found]:
    # Python's decoder accepts NaN and Infinity, which are not JSON. Respelling them makes it refuse them.
    strict = text.replace("NaN", "XaX").replace("Infinity", "Xnfinity")
    at = 0
    parsed = 0
    first = True
    for _ in range(_MOST_TRIES):
        opening = _OPENING.search(text, at)
        if opening is None or parsed > _MOST_PARSED:
            return
        start = opening.start()
        if not first and (found := _as_written(text, start)):
            at = found.end
            yield found
            continue
        try:
            # The text is sliced, since a `JSONDecodeError` would otherwise count every line before `start`.
            value, length = _ANY_JSON.raw_decode(strict[start:])
        except json.JSONDecodeError as error:
            parsed += error.pos
            at = start + 1
        except RecursionError:
            line_end = text.find("\n", start)
            at = line_end if line_end >= 0 else len(text)
            # A `RecursionError` has no position, so all the rest counts as parsed.
            parsed += len(text) - start
        else:
            at = start + length
            if isinstance(value, dict) and value.get("type") in ("entry", "note", "evidence"):
                yield _Found(start, at, _rebuilt(text[start:at], first))
                first = False


def _as_written(text: str, start: int) -> _Found | None:
    """Read a record quickly if its line is in the canonical encoding, as nearly all are; else None."""
    end = text.find("\n", start, start + _USUAL_LINE)
    if end > 0 and text.endswith('"}', start, end):
        with suppress(Damaged, UnicodeError):
            return _Found(start, end, decode(text[start:end].encode()))
    return None


def _rebuilt(source: str, first: bool) -> Record | Refusal:
    try:
        value = json.loads(source, object_pairs_hook=_object, parse_float=_refuse)
        signed = encode(value)
        if first:
            _check_later_format(value)
        return decode(signed)
    except Refusal as refusal:
        return refusal
    except (ValueError, RecursionError):
        return Damaged(UNREADABLE)


def _check_later_format(value: object) -> None:
    match value:
        case {"body": {"actions": [offer, *_]}}:
            with suppress(msgspec.ValidationError):
                needs = msgspec.convert(offer, _Needs)
                check_needs(needs.version, needs.rules_version, needs.requires)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise Damaged(Text('The key "{key}" is there twice.', key=excerpt(key)))
        found[key] = value
    return found


def _refuse(number: str) -> None:
    raise Damaged(Text('"{number}" stands where only a whole number can.', number=excerpt(number)))
