"""What Windows and macOS ask of the disk, against stand-ins. scripts/check-windows holds a real file open."""

import errno
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from p2p_chicago.storage import disk
from p2p_chicago.storage.disk import Disk, StorageError, explained


@pytest.fixture
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(disk, "time", SimpleNamespace(sleep=pauses.append))
    return pauses


def forbid(monkeypatch, owner, name, times):
    real, refusals = getattr(owner, name), iter(range(times))

    def step(*arguments, **options):
        for _ in refusals:
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, step)


@pytest.mark.parametrize("step", [(Path, "replace"), (Path, "unlink"), (os, "open")])
def test_windows_waits_for_a_file_that_is_open_elsewhere(tmp_path, monkeypatch, pauses, step):
    forbid(monkeypatch, *step, times=3)
    Disk().put(tmp_path / "file", b"new")
    assert Disk().read(tmp_path / "file") == b"new" and len(pauses) == 3


def test_windows_names_a_file_that_stays_open_and_keeps_its_bytes(tmp_path, monkeypatch, pauses):
    (tmp_path / "file").write_bytes(b"old")
    forbid(monkeypatch, Path, "replace", times=1000)
    with pytest.raises(StorageError, match="file is open in another program"), explained(tmp_path / "file"):
        Disk().put(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"old" and 1 <= sum(pauses) <= 3


@pytest.fixture
def mac(monkeypatch):
    mac = SimpleNamespace(F_FULLFSYNC=51, fcntl=Mock(), fsync=Mock())
    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", mac)
    monkeypatch.setattr(os, "fsync", mac.fsync)
    return mac


def test_a_mac_flushes_the_drive_for_the_file_and_its_folder(tmp_path, mac):
    Disk().put(tmp_path / "file", b"new")
    assert [call.args[1] for call in mac.fcntl.call_args_list] == [mac.F_FULLFSYNC] * 2


def test_a_mac_settles_for_fsync_where_the_volume_has_no_more(tmp_path, mac):
    mac.fcntl.side_effect = OSError(errno.ENOTSUP, "Operation not supported")
    Disk().put(tmp_path / "file", b"new")
    assert mac.fsync.call_count == 2


def test_a_mac_reports_a_flush_that_failed(tmp_path, mac):
    mac.fcntl.side_effect = OSError(errno.EIO, "Input/output error")
    with pytest.raises(OSError, match="Input/output"):
        Disk().put(tmp_path / "file", b"new")


def test_on_windows_a_folder_inherits_its_permissions(monkeypatch, tmp_path):
    """There, mode 0o700 alone cuts inheritance, and leaves an elevated player's folder to administrators."""
    modes = []
    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("os.mkdir", lambda _path, mode: modes.append(mode))
    disk.Disk().make_folder(tmp_path / "p2p-chicago" / "games")
    assert modes == [0o777, 0o777]
