"""A disk in memory that forgets what was not synced."""

from dataclasses import dataclass

from p2p_chicago.storage.disk import Disk


@dataclass
class File:
    data: bytes = b""
    synced: bytes = b""
    changed: int = 0


class Platter:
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

    def settle(self, path):
        self.durable.pop(path, None)
        if path in self.files:
            self.durable[path] = self.files[path]


class ForgetfulDisk(Disk):
    """One process's way to a platter. `step` is called before each write or sync, and may raise."""

    def __init__(self, platter, step=lambda: None):
        self.platter, self.step, self.locks = platter, step, set()

    def read(self, path):
        return self.platter.files[path].data if path in self.platter.files else None

    def listing(self, folder):
        return {path.name: file.changed for path, file in self.platter.files.items() if path.parent == folder}

    def make_folder(self, folder):
        pass

    def append(self, path, data):
        self.step()
        file = self.platter.files.setdefault(path, File())
        self.platter.writes += 1
        file.data, file.changed = file.data + data, self.platter.writes

    def sync(self, path):
        self.step()
        self.platter.files[path].synced = self.platter.files[path].data

    def sync_folder(self, folder):
        self.step()
        for path in {*self.platter.files, *self.platter.durable}:
            if path.parent == folder:
                self.platter.settle(path)

    def rename(self, source, target):
        self.step()
        self.platter.files[target] = self.platter.files.pop(source)

    def remove(self, path):
        if path in self.platter.files:
            self.step()
            del self.platter.files[path]

    def lock(self, path, wait):
        if path in self.locks:
            return None
        self.locks.add(path)
        return lambda: self.locks.remove(path)
