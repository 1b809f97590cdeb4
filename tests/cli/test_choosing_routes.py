"""What outranks what among the flags, the settings and the routes of an earlier meeting."""

import shlex

import pytest
from msgspec.structs import replace

from p2p_chicago.app.join import join_instead, routes_in
from p2p_chicago.app.requests import MeetRequest, ResumeRequest
from p2p_chicago.app.routes import choose_routes, from_store, to_store, ways_again
from p2p_chicago.cli import arguments
from p2p_chicago.cli.route_flags import route_flags
from p2p_chicago.errors import BadInput
from p2p_chicago.net.guest.dialer import check_dialling
from p2p_chicago.net.host.listener import check_listening, relays_of
from p2p_chicago.net.invite import Invite, Route
from p2p_chicago.net.route_options import RouteOptions
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import Friend
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.last_meeting import remember_ways
from p2p_chicago.storage.settings import Settings
from p2p_chicago.ui.game.session_view import join_line
from tests.pair import Pair, entries
from tests.stored import store

PROXY, OWN, CODE = "socks5://localhost:1080", "ws://localhost:4000/v1", "74-kiwi-piano-zoo"
#: As 1.1.0 stored them after `host --internet --lan --upnp`, and after `join CODE`.
HOSTED = ResumeInfo(
    "host",
    {"port": 7420, "advertise": None, "relay": None, "lan": True, "upnp": True, "direct": True}
    | {"proxy": None, "internet": True, "mailbox": None, "bind": None, "token": "ab" * 10},
)
JOINED = ResumeInfo(
    "join",
    {"address": "localhost:7420", "proxy": None, "mailbox": None, "internet": True, "direct": "always"},
)
COMMANDS = {
    "host": (RouteOptions(internet=True), None),
    "join": (RouteOptions(address=CODE), None),
    "again as the host": (RouteOptions(), from_store(HOSTED)),
    "again as the guest": (RouteOptions(), from_store(JOINED)),
    "again at a new address": (RouteOptions(address="localhost:1"), from_store(HOSTED)),
    "again with nothing stored": (RouteOptions(), RouteOptions()),
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("name", "value"), [("proxy", PROXY), ("mailbox", OWN), ("direct", False)])
def test_a_privacy_setting_holds_on_every_command(command, name, value):
    flags, stored = COMMANDS[command]
    assert getattr(choose_routes(flags, Settings(**{name: value}), stored), name) == value


@pytest.mark.parametrize("setting", [{"proxy": PROXY}, {"direct": False}])
def test_stored_routes_that_would_go_round_a_new_setting_are_dropped(setting):
    routes = choose_routes(RouteOptions(), Settings(**setting), from_store(HOSTED))
    check_listening(routes)
    assert (routes.lan, routes.upnp) == (False, False)


def test_a_server_of_ones_own_that_is_set_later_ends_the_use_of_the_public_relays():
    assert relays_of(choose_routes(RouteOptions(), Settings(), from_store(HOSTED)))
    assert not relays_of(choose_routes(RouteOptions(), Settings(mailbox=OWN), from_store(HOSTED)))


@pytest.mark.parametrize("command", ["resume", "meet Tom", f"join {CODE}"])
def test_a_flag_outranks_a_privacy_setting(command):
    flags = route_flags(arguments.parse([*command.split(), "--proxy=", "--mailbox=", "--direct"]))
    routes = choose_routes(flags, Settings(proxy=PROXY, mailbox=OWN, direct=False), from_store(JOINED))
    assert (routes.proxy, routes.mailbox, routes.direct) == ("", "", True)


@pytest.mark.parametrize(
    ("flag", "setting", "wanted"), [(None, None, "http://old"), (None, PROXY, PROXY), ("", PROXY, "")]
)
def test_two_ways_to_a_friend_take_one_proxy_and_the_setting_outranks_an_old_one(flag, setting, wanted):
    stored = [
        to_store(RouteOptions(address=address, proxy="http://old"), Settings())
        for address in (None, "localhost:1")
    ]
    ways = ways_again(RouteOptions(proxy=flag), Settings(proxy=setting), stored)
    assert [routes.proxy for routes in ways] == [wanted, wanted]


@pytest.mark.parametrize("hidden", [{"proxy": PROXY}, {"direct": False}])
@pytest.mark.parametrize("which", [0, 1], ids=["the last meeting", "an earlier one"])
def test_an_earlier_way_is_not_taken_if_only_one_of_the_two_hid_our_address(hidden, which):
    ways = [RouteOptions(), RouteOptions(address="localhost:1")]
    ways[which] = replace(ways[which], **hidden)
    assert len(ways_again(RouteOptions(), Settings(), [to_store(way, Settings()) for way in ways])) == 1


@pytest.mark.parametrize("wait", ["meet", "resume", "resume with no friend's file"])
def test_what_hid_our_address_during_a_wait_hides_it_for_a_code_typed_there(tmp_path, wait):
    home, pair = Home(tmp_path), Pair().play(entries(6))
    hidden = to_store(RouteOptions(address="localhost:1", proxy=PROXY, direct=False), Settings())
    journal, key = store(home, pair), pair.identities["guest"].key
    if wait == "resume with no friend's file":
        journal.update_meta(resume_info=hidden)
    else:
        remember_ways(home, key, [hidden])
    request = MeetRequest(friend=Friend(key, "Tom", ())) if wait == "meet" else ResumeRequest()
    joining = join_instead(request, home, None if wait == "meet" else journal.game, CODE)
    assert joining.routes == RouteOptions(address=CODE, proxy=PROXY, direct=False)


def test_a_server_of_ones_own_does_not_make_a_guest_who_shuns_direct_routes_take_one():
    routes = (Route(Address("localhost", 1)), *relays_of(RouteOptions(internet=True)))
    flags = RouteOptions(address=Invite("ab" * 16, bytes(10), routes).encode())
    with pytest.raises(BadInput, match="--mailbox="):
        check_dialling(choose_routes(flags, Settings(mailbox=OWN, direct=False)))


def test_other_settings_do_not_move_a_table_that_the_opponent_must_find_again():
    routes = choose_routes(RouteOptions(), Settings(relay="localhost", port=1), from_store(HOSTED))
    assert (routes.relay, routes.local_port) == (None, 7420)


@pytest.mark.parametrize("info", [HOSTED, JOINED], ids=lambda info: info.command)
def test_routes_are_stored_again_whole_but_for_the_invites_token(info):
    stored = to_store(choose_routes(RouteOptions(), Settings(), from_store(info)), Settings())
    assert stored.options == {name: value for name, value in info.options.items() if name != "token"}


def test_only_the_flag_no_direct_is_kept_with_a_guests_game():
    by_flag = choose_routes(RouteOptions(address=CODE, direct=False), Settings())
    by_setting = choose_routes(RouteOptions(address=CODE), Settings(direct=False))
    assert from_store(to_store(by_flag, Settings())).relay_only
    assert not from_store(to_store(by_setting, Settings(direct=False))).relay_only


def test_damaged_routes_are_named_without_their_secrets():
    with pytest.raises(BadInput, match="damaged"):
        from_store(ResumeInfo("host", {"port": "abab"}))
    assert "abab" not in repr(from_store(HOSTED))


@pytest.mark.parametrize("mailbox", [OWN, "wss://[::1]:443/v1"])
def test_the_line_of_a_host_with_their_own_server_works_in_a_shell_and_in_the_menu(mailbox):
    line, wanted = join_line(CODE, mailbox), RouteOptions(address=CODE, mailbox=mailbox)
    args = arguments.parse(shlex.split(line)[1:])
    assert route_flags(args, " ".join(args.address)) == wanted
    assert routes_in(line) == wanted
    assert routes_in(f"« {line.replace('--', '—')}. »") == wanted
