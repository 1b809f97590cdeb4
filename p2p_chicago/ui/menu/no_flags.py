"""Somebody in the menu has no command line. What would cite a flag names a row of the menu instead."""

from functools import cache

from p2p_chicago.text import Text

_SAY_ELSEWHERE = Text('If your friend is not on this network, say so under "Rules and routes".')
_ASK_FOR_A_CODE = Text('Ask your friend to choose "Invite somebody", and to read you a short code.')
_CLEAR_OWN_SERVER = Text('Your friend uses the public servers. Clear yours under "Rules and routes".')
_NO_WAY_IN = Text("With direct connections off and no relay, there is no way in.")
_NOT_WITH_THIS = Text('"Local network", "Router" and "Public address" need a direct way to this computer.')
_NO_PORT_OPENED = Text("Your router has opened no way in. A short code needs none.")

#: By how the command line's sentence starts.
IN_THE_MENU = {
    "Waiting for {name}, who picks you": Text("Waiting for {name}."),
    "The computer stopped playing.": Text(
        'The computer stopped playing. {why} To carry on, choose "Resume".'
    ),
    "You cannot meet {name}": Text('You cannot meet {name} without a code yet. Choose "Invite somebody".'),
    "No table was found.": Text('No table was found. Your friend must switch "Local network" on too.'),
    "'chicago doctor --internet'": Text('"Doctor", in the menu, finds out what this network allows.'),
    "This computer can play;": Text('This computer can play. "The internet too" also tries its network.'),
    "After {minutes} minutes": Text(
        "After {minutes} minutes, we no longer wait. When your friend is ready, leave and start again."
    ),
    "{cause} They can host again": Text(
        '{cause} Invite them yourself, or ask for a short code: under "Rules and routes", they say that '
        "you are elsewhere."
    ),
    "Nobody is hosting on that port": _ASK_FOR_A_CODE,
    "Check that your friend's 'chicago host'": _ASK_FOR_A_CODE,
    "The host is resuming a game with somebody else.": Text(
        'Your friend is waiting for somebody else. Ask them to choose "Invite somebody".'
    ),
    "The host's address is not saved": _ASK_FOR_A_CODE,
    "The stored invite of this game": Text('What was saved is damaged. Meet again by "Invite somebody".'),
    "This code is from your friend's own server.": Text(
        'This code is from your friend\'s own server. Give its address under "Rules and routes".'
    ),
    "This code is from a public server": _CLEAR_OWN_SERVER,
    "This invite leads only to public relays": _CLEAR_OWN_SERVER,
    "A friend in another home": _SAY_ELSEWHERE,
    "Only this machine can reach": _SAY_ELSEWHERE,
    "Your provider shares": _SAY_ELSEWHERE,
    "A friend elsewhere also needs a relay": Text(
        'A friend elsewhere needs a relay: see "Rules and routes".'
    ),
    "{why} Choose another with --port": Text('{why} Choose another, or none, under "Rules and routes".'),
    "--no-direct needs a relay": _NO_WAY_IN,
    "--no-direct leaves no way in": _NO_WAY_IN,
    "--no-direct offers the relay alone": _NOT_WITH_THIS,
    "--lan and --upnp": _NOT_WITH_THIS,
    "--mailbox takes": Text("Type an address such as ws://example.org:4000/v1."),
    "--proxy takes": Text("Type an address such as socks5://127.0.0.1:1080 or http://proxy:3128."),
    "--relay takes": Text("Type HOST:PORT, or a short address such as wss://example.org/relay."),
    "--upnp needs one more package.": Text("This needs one more package. Install it with: {command}"),
    "No router answered.": _NO_PORT_OPENED,
    "Your router's own address is not public": _NO_PORT_OPENED,
    "The router would not open a port": _NO_PORT_OPENED,
}


@cache
def without_flags(template: str) -> str:
    return next(
        (text.template for start, text in IN_THE_MENU.items() if template.startswith(start)), template
    )
