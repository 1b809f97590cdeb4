"""Saving a game's web page. A file that holds anything but such a page is never overwritten."""

# ruff: noqa: PTH110, PTH113, PTH119, PTH123  (os.path never raises, whatever was typed)

import os
from pathlib import Path
from secrets import token_hex

from p2p_chicago.app.files import read_file
from p2p_chicago.app.replay import Replay, load_replay
from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.transcript import carried_by_page
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import Text
from p2p_chicago.ui.web.render import render


def check_replaceable(path: str) -> None:
    if os.path.isfile(path) and (data := read_file(path)) and carried_by_page(data) is None:
        raise BadInput(Text("{path} holds something else. Move it, or give --html another file.", path=path))


def save_page(replay: Replay, analysis: Analysis, path: str) -> Path:
    check_replaceable(path)
    page = render(replay, analysis).encode()
    try:
        _write_whole(path, page)
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", error)
        raise BadInput(
            Text("Cannot write {path}: {why}. Give `chicago replay --html` another file.", path=path, why=why)
        ) from None
    return Path(path).absolute()


def tell_saved(page: Path) -> str:
    return _("Send this web page to a friend. It opens in any browser, offline:\n{path}", path=page)


def _write_whole(path: str, page: bytes) -> None:
    """Write the whole file or none of it, so that a full disk leaves what was there before."""
    if not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path)):
        # A device such as /dev/stdout cannot be replaced by a rename. For a folder, `open` raises the error.
        with open(path, "wb") as file:
            file.write(page)
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".chicago-{token_hex(4)}.draft")
    try:
        draft.write_bytes(page)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def save_stored_game(game: str, analysis: Analysis) -> Path:
    """Save a stored game's page in the current folder or, failing that, in the data folder."""
    home = Home.find()
    name = f"chicago-{game[:8]}.html"
    replay = load_replay(home, game)
    try:
        return save_page(replay, analysis, name)
    except BadInput:
        return save_page(replay, analysis, str(home.folder / name))
