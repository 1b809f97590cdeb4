from argparse import Namespace

from p2p_chicago.app.own_name import player_name
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.reports.write_json import write_json


def run(args: Namespace) -> int:
    home = Home.find()
    name = player_name(home, args.name)
    key = home.identity().key
    if args.json:
        write_json({"name": name, "fingerprint": fingerprint(key), "key": key, "folder": str(home.folder)})
    else:
        print(_("Name:        {name}", name=name))
        print(_("Fingerprint: {fingerprint}", fingerprint=fingerprint(key)))
        print(_("Folder:      {folder}", folder=home.folder))
    return 0
