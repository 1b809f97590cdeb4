import sys
from argparse import Namespace

import trio

from p2p_chicago.app.doctor import diagnose
from p2p_chicago.cli import exits
from p2p_chicago.cli.route_flags import route_flags
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.reports import doctor
from p2p_chicago.ui.reports.write_json import write_json


def run(args: Namespace) -> int:
    if sys.stderr.isatty():
        print(_("Checking. It takes 20 seconds at most..."), file=sys.stderr)
    diagnosis = trio.run(diagnose, route_flags(args), Home.find())
    if args.json:
        write_json(doctor.as_json(diagnosis))
    else:
        print(*doctor.as_lines(diagnosis), sep="\n")
    return 0 if diagnosis.can_play else exits.FAILED
