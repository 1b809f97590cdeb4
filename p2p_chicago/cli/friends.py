from argparse import Namespace

from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import Friend, find_friend, forget_friend, known_friends
from p2p_chicago.text import printable
from p2p_chicago.ui.reports.friends import as_json, listing
from p2p_chicago.ui.reports.write_json import write_json


def run(args: Namespace) -> int:
    home = Home.find()
    friends = known_friends(home)
    if args.forget is not None:
        return _forget(home, find_friend(friends, args.forget), args)
    played = [friend for friend in friends if friend.games]
    if args.json:
        for friend in played:
            write_json(as_json(friend))
    else:
        print(*listing(played), sep="\n")
    return 0


def _forget(home: Home, friend: Friend, args: Namespace) -> int:
    forget_friend(home, friend)
    if args.json:
        write_json(as_json(friend))
    else:
        print(_("{name} is a stranger again. Your games are kept.", name=printable(friend.name)))
    return 0
