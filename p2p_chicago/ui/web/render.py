"""Builds the web page that replays a game. Without JavaScript, the page still shows the last position."""

import json
from base64 import b64encode, encodebytes
from hashlib import sha256
from importlib.resources import files
from string import Template

from p2p_chicago.app.replay import Replay
from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.fairplay.transcript import PAGE_TAG, dump
from p2p_chicago.language.i18n import _, language
from p2p_chicago.rules import Recap, Son
from p2p_chicago.rules.pieces import COLUMNS, FACE_UP, HAND_SIZE, ROWS
from p2p_chicago.ui.analysis.story import (
    tell_chances,
    tell_mistake,
    tell_point,
    tell_point_at_step,
    tell_summary,
)
from p2p_chicago.ui.analysis.turning_points import TurningPoint, percentages, turning_points
from p2p_chicago.ui.reports.verdicts import how_to_confirm, tell_unproved
from p2p_chicago.ui.web.captions import tell_advice, tell_step
from p2p_chicago.ui.web.chart import chart, side_at
from p2p_chicago.ui.web.fields import Field, fields_after, fields_at, hand_fields, side_of
from p2p_chicago.ui.web.hands import Hand, hands_through
from p2p_chicago.ui.web.legend import how_to_get_it, legend
from p2p_chicago.ui.web.markup import html, unbroken
from p2p_chicago.ui.wording.moves import Perspective
from p2p_chicago.ui.wording.rules_guide import STREET_NAMES


def render(replay: Replay, analysis: Analysis) -> str:
    recap = replay.recap
    perspective = Perspective.of(replay.you, replay.names)
    assert replay.audit.referee is not None
    total = len(recap.history)
    points = turning_points(analysis)
    outcome, *flaws = tell_unproved(replay.audit)
    hands = {son: hands_through(recap, son) for son in perspective.sons}
    steps = [
        fields_at(perspective, recap, step)
        | _hands(perspective, {son: hands[son][step] for son in hands})
        | _caption(perspective, recap, analysis, step)
        for step in range(total + 1)
    ]
    for point in points:
        steps[point.step + 1]["more"] = Field(text=tell_point_at_step(perspective, analysis, point))
    steps[-1]["more"] = Field(text=f"{steps[-1]['more'].text if total else ''} {outcome}".strip())
    shown = {name: _span(name, field) for name, field in steps[-1].items()}
    data = {
        "steps": list(map(_changes, [{}, *steps], steps)),
        # For each mistake, the changes that turn the position after it into the one after the better move.
        "better": {
            point.step + 1: _changes(steps[point.step + 1], _better(perspective, analysis, hands, point))
            for point in points
            if point.mistake
        },
    }
    style = _asset("page.css")
    script = _asset("page.js")
    near, far = (perspective.names[son] for son in perspective.sons)
    words = {
        "language": language(),
        "title": _("{near} against {far}", near=near, far=far),
        "outcome": " ".join([outcome, *how_to_confirm(replay.audit)]),
        "board_name": _("The district"),
        "first": _("First move"),
        "previous": _("Previous move"),
        "next": _("Next move"),
        "last": _("Last move"),
        "back": _("Back to the game"),
        "slider": _("Move number"),
        "no_script": _("This is the last position. Open the file in a web browser to step through the game."),
        "chart_name": _("{name}'s chances of winning", name=near),
        "summary": tell_summary(perspective, analysis),
        "moves_name": _("All the moves"),
        "legend_name": _("How to read the board"),
        "check_name": _("Did it really go like this?"),
        "check": _(
            "This page proves nothing: whoever sent it could have edited it. But it carries the game's signed"
            " transcript, which the program p2p-chicago can check. Install that, and run it on this file:"
        ),
        "command": _("chicago verify FILE.html"),
        "compare": _(
            "It must give the same players and the same result as the top of this page. To compare the moves"
            " too, use replay in place of verify."
        ),
        "credit": _(
            "Tony & Tino is a board game by Bruno Cathala (Descartes, 2002). This page is unofficial."
        ),
    }
    return Template(_asset("page.html")).substitute(
        {name: html(text) for name, text in words.items()},
        **{name: shown[name] for name in ("count", "said", "more", "chance")},
        total=total,
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        flaws="".join(f'<p class="flaw">{html(line)}</p>' for line in flaws),
        board=_board(shown),
        legend=legend(perspective, recap.last.ruleset),
        players=_player("near", near, shown) + _player("far", far, shown),
        chart=chart(perspective, percentages(analysis, perspective.near), points),
        points=_turning_points(perspective, analysis),
        moves=_moves(perspective, recap),
        get_it=how_to_get_it(),
        steps=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        transcript=f"{PAGE_TAG}\n{encodebytes(dump(replay.audit.referee.records())).decode()}</script>",
    )


def _asset(name: str) -> str:
    return files("p2p_chicago.ui.web").joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()


def _hands(perspective: Perspective, hands: dict[Son, Hand]) -> dict[str, Field]:
    return {name: field for son in hands for name, field in hand_fields(perspective, son, hands[son]).items()}


def _caption(perspective: Perspective, recap: Recap, analysis: Analysis, step: int) -> dict[str, Field]:
    how = _("Step with the buttons or the arrow keys, or swipe the board.")
    return {
        "count": Field(text=_("MOVE {step}/{total}", step=step, total=len(recap.history))),
        "said": Field(text=" ".join(tell_step(perspective, recap, step))),
        "more": Field() if step else Field("control", how),
        "chance": Field(text=tell_chances(perspective, analysis, step)),
    }


def _better(
    perspective: Perspective, analysis: Analysis, hands: dict[Son, list[Hand]], point: TurningPoint
) -> dict[str, Field]:
    """The page's fields as if the better move had replaced the mistake, before any card or tile is drawn."""
    judged = point.mistake
    assert judged is not None
    spent = {son: hands[son][point.step].after(judged.better if son == judged.by else None) for son in hands}
    chances = tell_chances(perspective, analysis, point.step + 1)
    return {
        **fields_after(perspective, judged.before, judged.better),
        **_hands(perspective, spent),
        "count": Field("better", _("Move {number}, as it could have been", number=point.step + 1)),
        "said": Field(text=tell_mistake(perspective, point)),
        "more": Field(text=tell_advice(perspective, judged)),
        "chance": Field(text=_("After the real move. {chances}", chances=chances)),
    }


def _changes(before: dict[str, Field], after: dict[str, Field]) -> dict[str, Field]:
    return {
        name: field._replace(text=unbroken(field.text))
        for name, field in after.items()
        if before.get(name) != field
    }


def _span(name: str, field: Field) -> str:
    label = f' role="img" aria-label="{html(field.label)}"' if field.label else ""
    return f'<span id="{name}" class="{field.style}"{label}>{html(field.text)}</span>'


def _board(shown: dict[str, str]) -> str:
    def heading(street: str, scope: str) -> str:
        return f'<th scope="{scope}"><small aria-hidden="true">{STREET_NAMES[street]}</small>{street}</th>'

    def stake(street: str) -> str:
        return f'<td class="stake">{shown[f"racket-{street}"]}{shown[f"sums-{street}"]}</td>'

    rows = [
        ["<td></td>", *(heading(column, "col") for column in COLUMNS), "<td></td>"],
        *(
            [heading(row, "row"), *(f'<td class="corner">{shown[c + row]}</td>' for c in COLUMNS), stake(row)]
            for row in ROWS
        ),
        ["<td></td>", *map(stake, COLUMNS), "<td></td>"],
    ]
    return "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)


def _player(side: str, name: str, shown: dict[str, str]) -> str:
    tiles = "".join(shown[f"tile-{side}-{slot}"] for slot in range(FACE_UP))
    cards = " ".join(shown[f"card-{side}-{slot}"] for slot in range(HAND_SIZE))
    return (
        f'<section class="player {side}"><h2><bdi>{html(name)}</bdi></h2>{shown[f"money-{side}"]}'
        f"<p>{tiles}{cards}</p></section>"
    )


def _turning_points(perspective: Perspective, analysis: Analysis) -> str:
    def item(point: TurningPoint) -> str:
        told = html(tell_point(perspective, analysis, point))
        if point.mistake:
            told += f' <span class="in-full">{html(tell_advice(perspective, point.mistake))}</span>'
        target, label = ("data-better", _("What if?")) if point.mistake else ("data-step", _("Show"))
        return (
            f'<li class="{side_at(perspective, point)}"><b>{point.letter}</b> <span>{told}</span> '
            f'<button class="control" hidden {target}="{point.step + 1}">{html(label)}</button></li>'
        )

    heading = _("The turning points")
    items = "".join(map(item, turning_points(analysis)))
    return f'<h2>{html(heading)}</h2><ul id="points">{items}</ul>' if items else ""


def _moves(perspective: Perspective, recap: Recap) -> str:
    def item(step: int) -> str:
        move, *streets = map(html, tell_step(perspective, recap, step))
        told = " ".join([move, *(f"<strong>{street}</strong>" for street in streets)])
        return (
            f'<li data-step="{step}" class="{side_of(perspective, recap.history[step - 1].by)}">{told}</li>'
        )

    return "\n".join(map(item, range(1, len(recap.history) + 1)))
