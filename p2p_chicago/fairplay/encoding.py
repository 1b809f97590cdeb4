"""The canonical JSON encoding of records (a subset of RFC 8785), and the bytes that are hashed and signed."""

from typing import TypeVar

import msgspec

from p2p_chicago.fairplay.keys import Identity, digest
from p2p_chicago.fairplay.records import SEATS, Body, Entry, Record, ResignationNote, Seat
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.text import Text, excerpt

T = TypeVar("T")

encode = msgspec.json.Encoder(order="sorted").encode
_RECORDS: msgspec.json.Decoder[Record] = msgspec.json.Decoder(Record)


def decode_with(decoder: "msgspec.json.Decoder[T]", data: bytes) -> T:
    """Decode strictly. Encoding the value again catches spaces, key order, escapes and duplicate keys."""
    try:
        value = decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Damaged(Text("The record is malformed ({detail}).", detail=excerpt(str(error), 120))) from None
    if encode(value) != data:
        raise Damaged(Text("The record is not in the one valid encoding."))
    return value


def decode(data: bytes) -> Record:
    return decode_with(_RECORDS, data)


def entry_hash(body: Body) -> bytes:
    return digest("entry", encode(body))


def sign_entry(identity: Identity, body: Body) -> Entry:
    return Entry(body, identity.sign("sign-entry", entry_hash(body)))


def note_message(game: str, seat: Seat) -> bytes:
    return bytes.fromhex(game) + bytes([SEATS.index(seat)]) + b"resign"


def sign_note(identity: Identity, game: str, seat: Seat) -> ResignationNote:
    return ResignationNote(game, seat, "resign", identity.sign("sign-note", note_message(game, seat)))
