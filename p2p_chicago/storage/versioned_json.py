"""Small JSON files, each kind with its own format version. A damaged file is reported, never replaced."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec

from p2p_chicago.storage.disk import LARGEST_FILE, Disk, StorageError, explained
from p2p_chicago.text import Text, decode_text, excerpt

Fields = dict[str, Any]
#: Turns the fields of one version into those of the next.
Migration = Callable[[Fields], Fields]


class DamagedFile(StorageError):
    pass


def only_adds_fields(fields: Fields) -> Fields:
    """The migration to a version that only adds fields, all of which have defaults.

    The version still goes up, so that a program which does not know the fields says to upgrade.
    """
    return fields


class Document(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    #: What the player is told to do if the file is damaged.
    remedy: ClassVar[Text]
    #: Whether the file holds secrets, so that error messages must not quote from it.
    secret: ClassVar[bool] = False
    #: The functions that convert version 1 to 2, 2 to 3, and so on. To change the format, add a function.
    migrations: ClassVar[tuple[Migration, ...]] = ()

    @classmethod
    def version(cls) -> int:
        return 1 + len(cls.migrations)


D = TypeVar("D", bound=Document)


def load(disk: Disk, path: Path, kind: type[D]) -> D | None:
    """Read a file, or return None if it is missing.

    A file of an earlier version is migrated in memory, and stays as it is on disk until it is next saved.
    """
    with explained(path):
        data = disk.read(path)
    if data is None:
        return None
    if len(data) > LARGEST_FILE:
        raise DamagedFile(
            Text("{path} is far too large, and was left as it is. {remedy}", path=path, remedy=kind.remedy)
        )
    try:
        fields = msgspec.json.decode(decode_text(data, "strict"), type=Fields)
        version = msgspec.convert(fields.pop("version", 1), int)
        if version > kind.version():
            raise StorageError(
                Text("{path} was written by a later p2p-chicago. Upgrade this one.", path=path)
            )
        for migrate in kind.migrations[max(version - 1, 0) :]:
            fields = migrate(fields)
        return msgspec.convert(fields, kind)
    except UnicodeDecodeError:
        place = str(path)
        remedy = Text("It is in another encoding. Save it as UTF-8.")
    except (msgspec.DecodeError, RecursionError) as error:
        place = str(path) if kind.secret else f"{path} ({excerpt(str(error), 120)})"
        remedy = kind.remedy
    raise DamagedFile(
        Text("This file is damaged, and was left as it is: {place}. {remedy}", place=place, remedy=remedy)
    )


def save(disk: Disk, path: Path, document: Document) -> None:
    fields = msgspec.to_builtins(document) | {"version": document.version()}
    with explained(path):
        disk.put(path, msgspec.json.format(msgspec.json.encode(fields, order="sorted")) + b"\n")
