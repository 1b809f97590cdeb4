"""What can be wrong with a laptop's network."""

import time

from tests.long.two_homes import servers
from tests.long.two_homes.internet import HOTSPOT

SLEEP_SECONDS = 5
#: What the player should be told.
SIGN_IN, OWN_CONNECTION = "Sign in to the Wi-Fi", "This computer has no working connection"


def web_only(laptop, verdict="drop"):
    laptop.router.add(
        "passing", "tcp dport { 80, 443 } return", "udp dport 53 return", f"iifname lan {verdict}"
    )


def proxy_only(laptop, folder):
    """Not even a look-up gets out. Returns the proxy's address."""
    laptop.router.add("passing", "drop")
    address, settings = f"192.168.{laptop.home}.1", folder / f"proxy{laptop.home}.conf"
    settings.write_text(f"Listen {address}\nPort 3128\nConnectPort 443\nTimeout 600\n")
    laptop.router.start("tinyproxy", "-d", "-c", settings, ports=[3128])
    return f"http://{address}:3128"


def captive_portal(laptop):
    """Names are looked up, and the portal answers for every site, with a certificate of its own."""
    laptop.router.add("diverted", f"iifname lan tcp dport 443 dnat ip to 11.0.0.{servers.PORTAL}:8443")
    laptop.router.add("passing", "ct status dnat return", "udp dport 53 return", "iifname lan drop")


def dead_dns(laptop):
    laptop.router.add("passing", "th dport 53 drop")


def no_connection(laptop):
    laptop.disconnect()


def change_network(laptop):
    laptop.disconnect()
    time.sleep(1)
    laptop.move_to(HOTSPOT)


def sleep(*players):
    for player in players:
        player.close_lid()
    time.sleep(SLEEP_SECONDS)
    for player in players:
        player.open_lid()
