"""Small versioned JSON files. A damaged one is reported, never replaced."""

from pathlib import Path
from typing import ClassVar, TypeVar

import msgspec

from p2p_chicago.storage.disk import Disk, StorageError, explained
from p2p_chicago.text import Text, decode_text, excerpt

VERSION = 1


class Document(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    #: What the player can do about a damaged one.
    remedy: ClassVar[Text]
    #: Whether errors must keep quiet about the contents.
    secret: ClassVar[bool] = False
    version: int = VERSION


class _Versioned(msgspec.Struct):
    version: int = VERSION


D = TypeVar("D", bound=Document)


def load(disk: Disk, path: Path, kind: type[D]) -> D | None:
    with explained(path):
        data = disk.read(path)
    if data is None:
        return None
    text = decode_text(data)
    try:
        if msgspec.json.decode(text, type=_Versioned).version > VERSION:
            raise StorageError(
                Text("{path} was written by a later p2p-chicago. Upgrade this one.", path=path)
            )
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        place = path if kind.secret else f"{path} ({excerpt(str(error), 120)})"
        raise StorageError(
            Text(
                "This file is damaged, and was left as it is: {place}. {remedy}",
                place=place,
                remedy=kind.remedy,
            )
        ) from None


def save(disk: Disk, path: Path, document: Document) -> None:
    with explained(path):
        disk.put(path, msgspec.json.format(msgspec.json.encode(document, order="sorted")) + b"\n")
