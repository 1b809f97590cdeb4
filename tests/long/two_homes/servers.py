"""Stand-ins for the public servers: the real programs, under the public names, and a name server for those.

They share one process, which is this file run as a program with a folder for their files.
"""

import sys
from pathlib import Path

#: Each name's address ends in this number. They are spelt out so that a slip in the product's own shows.
FIRST_MAILBOX, FIRST_RELAY, SECOND_MAILBOX, SECOND_RELAY, PORTAL = 1, 2, 3, 4, 5
NAMES = {
    "relay.magic-wormhole.io": FIRST_MAILBOX,
    "transit.magic-wormhole.io": FIRST_RELAY,
    "mailbox.mw.leastauthority.com": SECOND_MAILBOX,
    "relay.mw.leastauthority.com": SECOND_RELAY,
}
#: What the TLS front passes on, and to which port. The first relay has no WebSocket.
BEHIND_THE_FRONT = {FIRST_MAILBOX: 4000, SECOND_MAILBOX: 4002, SECOND_RELAY: 4003}
#: The first operator's, as a player would name servers of their own.
OWN_MAILBOX, OWN_RELAY = "ws://11.0.0.1:4000/v1", "11.0.0.2:4001"
SLOW_DNS_PORT, SLOW_DNS_SECONDS = 5300, 2


def start_servers(internet, authority):
    """Returns their process. Each name that is looked up is noted in the file `names`."""
    import trustme

    from tests.long.two_homes.front import front_command

    server, folder = internet.server, internet.folder
    for number in *NAMES.values(), PORTAL:
        server.ip(f"address add 11.0.0.{number}/24 dev eth0", f"address add 2a00::{number}/64 dev eth0 nodad")
    sites = [
        (name, [f"11.0.0.{number}:443", f"[2a00::{number}]:443"], BEHIND_THE_FRONT[number])
        for name, number in NAMES.items()
        if number in BEHIND_THE_FRONT
    ]
    server.start(*front_command(folder, authority, sites), ports=[443])
    (folder / "portal").mkdir()
    portal = [("portal.invalid", [f"11.0.0.{PORTAL}:8443"], 9)]
    server.start(*front_command(folder / "portal", trustme.CA(), portal), ports=[8443])
    (folder / "names").touch()
    return server.start(sys.executable, __file__, folder, ports=[4000])


def _serve(folder):
    from twisted.internet import defer, reactor, task
    from twisted.internet.endpoints import serverFromString
    from twisted.names import dns, error
    from twisted.names.server import DNSServerFactory
    from wormhole_mailbox_server import server_tap as mailbox
    from wormhole_mailbox_server.server_websocket import WebSocketServer
    from wormhole_transit_relay import server_tap as relay

    class Names:
        def __init__(self, seconds):
            self._seconds = seconds

        def query(self, query, timeout=None):
            name = str(query.name)
            with (folder / "names").open("a") as names:
                print(name, file=names)
            if name not in NAMES:
                return defer.fail(error.DomainError(name))
            ipv4, ipv6 = dns.Record_A(f"11.0.0.{NAMES[name]}"), dns.Record_AAAA(f"2a00::{NAMES[name]}")
            found = [dns.RRHeader(name, r.TYPE, payload=r) for r in (ipv4, ipv6) if query.type == r.TYPE]
            return task.deferLater(reactor, self._seconds, lambda: (found, [], []))

    def start(program, *arguments):
        options = program.Options()
        options.parseOptions(arguments)
        service = program.makeService(options)
        service.startService()
        return service

    def greet(self, as_usual=WebSocketServer.onOpen):
        """Least Authority runs a release of the mailbox that has no `your-address`."""
        if self.http_request_host == "mailbox.mw.leastauthority.com":
            self.send("welcome", welcome=self.factory._server.get_welcome())
        else:
            as_usual(self)

    WebSocketServer.onOpen = greet
    for port, seconds in (53, 0), (SLOW_DNS_PORT, SLOW_DNS_SECONDS):
        for address in "11.0.0.53", "2a00::53":
            names = DNSServerFactory(clients=[Names(seconds)])
            reactor.listenUDP(port, dns.DNSDatagramProtocol(names), interface=address)
    for number, more in (FIRST_RELAY, []), (SECOND_RELAY, ["--websocket=tcp:4003:interface=127.0.0.1"]):
        service = start(relay, f"--port=tcp:4001:interface=11.0.0.{number}", *more)
        ipv6 = serverFromString(reactor, rf"tcp6:4001:interface=2a00\:\:{number}")
        ipv6.listen(service.services[0].factory)
    start(mailbox, "--port=tcp:4002:interface=127.0.0.1", "--channel-db=:memory:")
    start(mailbox, "--port=tcp:4000", "--channel-db=:memory:")
    reactor.run()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
