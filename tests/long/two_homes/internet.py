"""A small internet of network namespaces. Each test has its own, so nothing is left over from another.

    lea 192.168.1.20 ─┬─ router1 11.0.0.10 ─┬─ router2 11.0.0.20 ── tom 192.168.2.21
    zoe 192.168.1.22 ─┘                     ├─ provider 11.0.0.30 ── router3 100.64.0.30 ── max 192.168.3.23
                                          server

Each line to the internet takes 10 ms each way, so a round trip between two homes takes 40. The third home is
also what a phone's hotspot looks like. The public addresses are borrowed: no packet can leave.
"""

import subprocess
import time
from contextlib import ExitStack

from tests.launcher import PATIENCE

#: Each player's home, and the last number of their address.
PLAYERS = {"lea": (1, 20), "tom": (2, 21), "zoe": (1, 22), "max": (3, 23)}
HOTSPOT = 3

#: It lets out everything, and lets in only replies and what UPnP asked for. Tests fill in the empty chains.
ROUTER = """table inet filter {
    chain miniupnpd {}
    chain prerouting_miniupnpd {}
    chain postrouting_miniupnpd {}
    chain passing {}
    chain stray {}
    chain diverted {}
    chain ports {}
    chain input {
        type filter hook input priority 0; policy drop;
        iifname != wan accept; meta l4proto ipv6-icmp accept; ct state established accept; jump stray;
    }
    chain forward {
        type filter hook forward priority 0; policy drop;
        jump passing; iifname lan accept; ct state established,related accept; jump miniupnpd; jump stray;
    }
    chain prerouting { type nat hook prerouting priority -100; jump diverted; jump prerouting_miniupnpd; }
    chain postrouting {
        type nat hook postrouting priority 100; jump ports; oifname wan meta nfproto ipv4 masquerade;
    }
}"""


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


class Machine:
    def __init__(self, internet, name):
        self.name, self._internet = name, internet
        self.namespace = f"{internet.name}-{name}"
        subprocess.run(["ip", "netns", "add", self.namespace], check=True)
        internet.callback(subprocess.run, ["ip", "netns", "delete", self.namespace], check=True)
        self.prefix = ["nsenter", f"--net=/run/netns/{self.namespace}"]
        self.ip("link set lo up")

    def run(self, *command, stdin=None):
        done = subprocess.run([*self.prefix, *command], input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ip(self, *commands):
        self.run("ip", "-batch", "-", stdin="\n".join(commands))

    def set(self, setting, value):
        self.run("tee", f"/proc/sys/net/{setting}", stdin=str(value))

    def start(self, *command, ports=()):
        """A program that runs until the test ends. Returns once it listens on `ports`."""
        process = subprocess.Popen(
            [*self.prefix, *map(str, command)], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0
        )
        self._internet.enter_context(process)
        self._internet.callback(process.kill)
        for port in ports:
            wait_until(lambda port=port: process.poll() is not None or f":{port} " in self.run("ss", "-ltn"))
        assert process.poll() is None
        return process


class Router(Machine):
    def __init__(self, internet, name, wan, lan):
        """`wan` and `lan` are each a switch and an address."""
        super().__init__(internet, name)
        internet.plug(self, "wan", *wan)
        internet.plug(self, "lan", *lan)
        self.set("ipv4/ip_forward", 1)
        self.set("ipv6/conf/all/forwarding", 1)
        self.run("nft", ROUTER)

    def add(self, chain, *rules):
        self.run("nft", "\n".join(f"add rule inet filter {chain} {rule}" for rule in rules))

    def clear(self, *chains):
        self.run("nft", "\n".join(f"flush chain inet filter {chain}" for chain in chains))


class Laptop(Machine):
    def __init__(self, internet, name):
        super().__init__(internet, name)
        internet.plug(self, "eth0", "internet")
        self.move_to(PLAYERS[name][0])

    @property
    def router(self):
        return self._internet.routers[self.home]

    def disconnect(self):
        self.ip("address flush dev eth0 scope global", "neighbour flush dev eth0")

    def move_to(self, home, network=None):
        """Take an address in that home, whose own is 192.168.HOME.1 unless `network` says otherwise."""
        self.home, network = home, network or f"192.168.{home}"
        self.address = f"{network}.{PLAYERS[self.name][1]}"
        self.disconnect()
        self._internet.wires.ip(f"link set {self.name}-eth0 master home{home}")
        self.ip(f"address add {self.address}/24 dev eth0", f"route add default via {network}.1")

    def add_ipv6(self):
        self.ip(
            f"address add 2a00:{self.home}::{PLAYERS[self.name][1]}/64 dev eth0 nodad",
            f"route add ::/0 via 2a00:{self.home}::1",
        )

    def lose_connections(self):
        """From now on, those that are open lead nowhere, and neither end is told."""
        for line in self.run("ss", "-Htn", "state", "established").splitlines():
            port = line.split()[2].rpartition(":")[2]
            self.router.add("passing", f"tcp sport {port} drop", f"tcp dport {port} drop")


class Internet(ExitStack):
    def __init__(self, name, folder):
        super().__init__()
        self.name, self.folder = name, folder
        #: By the number of their home.
        self.routers, self._lines = {}, {}

    def build(self):
        self.wires = Machine(self, "wires")
        for switch in "internet", "shared", "home1", "home2", "home3", "line1", "line2", "line3":
            self.wires.ip(f"link add name {switch} up type bridge mcast_snooping 0")
        self.server = Machine(self, "server")
        self.plug(self.server, "eth0", "internet", "11.0.0.53")
        self.server.ip("address add 2a00::53/64 dev eth0 nodad")
        for home in 1, 2:
            self._lay_line(home)
            router = self.routers[home] = Router(
                self,
                f"router{home}",
                (f"line{home}", f"11.0.0.{home}0"),
                (f"home{home}", f"192.168.{home}.1"),
            )
            router.ip(
                "route add default dev wan",
                f"address add 2a00::{home}0/64 dev wan nodad",
                f"address add 2a00:{home}::1/64 dev lan nodad",
                f"route add 2a00:{3 - home}::/64 via 2a00::{3 - home}0",
            )
            self.server.ip(f"route add 2a00:{home}::/64 via 2a00::{home}0")
        self._lay_line(3)
        provider = Router(self, "provider", ("line3", "11.0.0.30"), ("shared", "100.64.0.1"))
        provider.ip("route add default dev wan")
        self.routers[3] = Router(self, "router3", ("shared", "100.64.0.30"), ("home3", "192.168.3.1"))
        self.routers[3].ip("route add default via 100.64.0.1")
        self.lea, self.tom, self.zoe, self.max = (Laptop(self, name) for name in PLAYERS)

    def plug(self, machine, interface, switch, address=None):
        port = f"{machine.name}-{interface}"
        self.wires.ip(
            f"link add name {port} up master {switch} type veth peer {interface} netns {machine.namespace}"
        )
        # Neighbour discovery would otherwise wait a second or two for the link's own address.
        machine.set(f"ipv6/conf/{interface}/accept_dad", 0)
        machine.ip(
            f"link set {interface} up", *([f"address add {address}/24 dev {interface}"] if address else [])
        )

    def set_line(self, home, setting):
        """`setting` is one of wirefilter's, such as `delay 290`."""
        self._lines[home].stdin.write(f"{setting}\n".encode())

    def _lay_line(self, home):
        """With a delay, which not every kernel can add by itself."""
        near, far, socket = f"near{home}", f"far{home}", self.folder / f"line{home}"
        for tap, switch in (near, f"line{home}"), (far, "internet"):
            self.wires.ip(f"tuntap add {tap} mode tap", f"link set {tap} up master {switch}")
        self.wires.start("vde_switch", "--hub", "--tap", near, "--sock", socket)
        # The socket exists before it listens, and `ss -l` lists it then too.
        wait_until(lambda: f"{socket}/ctl" in self.wires.run("ss", "-x", "state", "listening"))
        self._lines[home] = self.wires.start("wirefilter", "-v", f"{socket}:tap://{far}", "-d", 10)
        wait_until(lambda: "state UP" in self.wires.run("ip", "link", "show", far))
