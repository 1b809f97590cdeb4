"""A disk in memory that forgets what was not synced."""

from dataclasses import dataclass

from p2p_chicago.storage.disk import Disk


@dataclass
class File:
    data: bytes = b""
    synced: bytes = b""
    changed: int = 0


class DiskContents:
    """What outlives a process. A file's bytes and its name become durable separately."""

    def __init__(self):
        self.files = {}
        self.durable = {}
        self.writes = 0

    def surviving(self, path):
        """The least that a power cut could leave of a file."""
        return self.durable[path].synced if path in self.durable else b""

    def lose_power(self, random):
        for path in sorted({*self.files, *self.durable}):
            if random.random() < 0.3:  # the system may have written a name on its own
                self.settle(path)
        for _path, file in sorted(self.durable.items()):
            file.data = file.synced = file.data[: random.randint(len(file.synced), len(file.data))]
        self.files = dict(self.durable)

    def copy(self):
        """As a backup or a second computer would have it: all of it is safe on that disk."""
        other = DiskContents()
        other.writes = self.writes
        for path, file in self.files.items():
            other.plant(path, file.data)
        return other

    def plant(self, path, data):
        """Change a file behind the program's back. None deletes it."""
        self.writes += 1
        self.files.pop(path, None)
        if data is not None:
            self.files[path] = File(data, data, self.writes)
        self.settle(path)

    def data(self, path):
        return self.files[path].data if path in self.files else None

    def settle(self, path):
        self.durable.pop(path, None)
        if path in self.files:
            self.durable[path] = self.files[path]


class ForgetfulDisk(Disk):
    """One process's way to a disk. `step` is told of each write or sync before it, and may raise."""

    def __init__(self, contents, step=lambda name: None):
        self.contents, self.step, self.locks = contents, step, set()

    def read(self, path):
        return self.contents.data(path)

    def listing(self, folder):
        return {
            path.name: (len(file.data), file.changed)
            for path, file in self.contents.files.items()
            if path.parent == folder
        }

    def make_folder(self, folder):
        pass

    def append(self, path, data):
        self.step(f"append {path.suffix}")
        file = self.contents.files.setdefault(path, File())
        self.contents.writes += 1
        file.data, file.changed = file.data + data, self.contents.writes

    def sync(self, path):
        self.step(f"sync {path.suffix}")
        self.contents.files[path].synced = self.contents.files[path].data

    def sync_folder(self, folder):
        self.step(f"sync_folder {folder.suffix}")
        for path in {*self.contents.files, *self.contents.durable}:
            if path.parent == folder:
                self.contents.settle(path)

    def rename(self, source, target):
        self.step(f"rename {target.suffix}")
        self.contents.files[target] = self.contents.files.pop(source)

    def remove(self, path):
        if path in self.contents.files:
            self.step(f"remove {path.suffix}")
            del self.contents.files[path]

    def lock(self, path, wait):
        if path in self.locks:
            return None
        self.locks.add(path)
        return lambda: self.locks.remove(path)
