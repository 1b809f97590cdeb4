"""The web page's HTML. It is whole without its script, and then shows the last position."""

import json
from base64 import b64encode, encodebytes
from hashlib import sha256
from importlib.resources import files
from string import Template

from p2p_chicago.app.replay import Replay
from p2p_chicago.bots.analysis import Analysis, Judgement
from p2p_chicago.fairplay.transcript import PAGE_TAG, dump
from p2p_chicago.language.i18n import _, language
from p2p_chicago.rules import Recap
from p2p_chicago.rules.pieces import COLUMNS, FACE_UP, HAND_SIZE, ROWS
from p2p_chicago.ui.analysis.review import chart_title
from p2p_chicago.ui.analysis.story import TurningPoint, chances_of, tell_point, tell_summary, turning_points
from p2p_chicago.ui.reports.verdicts import tell_unproved
from p2p_chicago.ui.web.captions import tell_advice, tell_mistake, tell_point_at_step, tell_step
from p2p_chicago.ui.web.chart import chart, side_at, target
from p2p_chicago.ui.web.fields import Field, fields_after, fields_at, side_of
from p2p_chicago.ui.web.legend import how_to_get_it, legend
from p2p_chicago.ui.web.markup import html, unbroken
from p2p_chicago.ui.wording.guide import STREET_NAMES
from p2p_chicago.ui.wording.moves import Perspective


def render(replay: Replay, analysis: Analysis) -> str:
    recap, perspective = replay.recap, Perspective.of(replay.you, replay.names)
    assert replay.audit.referee is not None
    total, points = len(recap.history), turning_points(analysis)
    outcome, *flaws = tell_unproved(replay.audit)
    chances = chances_of(analysis, perspective.near)
    steps = [
        fields_at(perspective, recap, step) | _caption(perspective, recap, step, chance)
        for step, chance in enumerate(chances)
    ]
    for point in points:
        steps[point.step + 1]["more"] = Field(text=tell_point_at_step(perspective, analysis, point))
    steps[-1]["more"] = Field(text=f"{steps[-1]['more'].text if total else ''} {outcome}".strip())
    shown = {name: _span(name, field) for name, field in steps[-1].items()}
    data = {
        "steps": list(map(_changes, [{}, *steps], steps)),
        "better": {
            judged.step: _changes(steps[judged.step], _better(perspective, recap, judged))
            for point in points
            if (judged := point.mistake)
        },
    }
    style, script = _asset("page.css"), _asset("page.js")
    near, far = (perspective.names[son] for son in perspective.sons)
    words = {
        "language": language(),
        "title": _("{near} against {far}", near=near, far=far),
        "outcome": outcome,
        "board_name": _("The district"),
        "first": _("First move"),
        "previous": _("Previous move"),
        "next": _("Next move"),
        "last": _("Last move"),
        "slider": _("Move number"),
        "no_script": _("This is the last position. Open the file in a web browser to step through the game."),
        "chart_name": chart_title(analysis),
        "summary": tell_summary(perspective, analysis),
        "moves_name": _("All the moves"),
        "legend_name": _("How to read the board"),
        "check_name": _("Did it really go like this?"),
        "check": _(
            "This page proves nothing: whoever sent it could have edited it. It carries the game's signed"
            " transcript. To check that, run this on the file, and compare:"
        ),
        "command": _("chicago verify FILE.html"),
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
        chart=chart(perspective, chances, points),
        points=_turning_points(perspective, recap, analysis),
        moves=_moves(perspective, recap),
        get_it=how_to_get_it(),
        steps=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        transcript=f"{PAGE_TAG}\n{encodebytes(dump(replay.audit.referee.records())).decode()}</script>",
    )


def _asset(name: str) -> str:
    return files("p2p_chicago.ui.web").joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()


def _caption(perspective: Perspective, recap: Recap, step: int, chance: float) -> dict[str, Field]:
    name, how = (
        perspective.names[perspective.near],
        _("Step with the buttons or the arrow keys, or swipe the board."),
    )
    return {
        "count": Field(text=_("MOVE {step}/{total}", step=step, total=len(recap.history))),
        "said": Field(text=" ".join(tell_step(perspective, recap, step))),
        "more": Field() if step else Field("control", how),
        "chance": Field(text=_("Chances for {name}: {chance}%.", name=name, chance=round(100 * chance))),
    }


def _better(perspective: Perspective, recap: Recap, judged: Judgement) -> dict[str, Field]:
    return fields_after(perspective, recap.position(judged.step), judged.better) | {
        "count": Field("better", _("Move {number}, as it could have been", number=judged.step + 1)),
        "said": Field(text=tell_mistake(perspective, recap, judged)),
        "more": Field(text=tell_advice(perspective, recap, judged)),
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


def _turning_points(perspective: Perspective, recap: Recap, analysis: Analysis) -> str:
    heading, what_if, show = _("The turning points"), _("What if?"), _("Show")

    def item(point: TurningPoint) -> str:
        mistake = tell_mistake(perspective, recap, point.mistake) if point.mistake else ""
        told = html(tell_point(perspective, analysis, point, mistake))
        label = what_if if point.mistake else show
        if point.mistake:
            told += f' <span class="in-full">{html(tell_advice(perspective, recap, point.mistake))}</span>'
        return (
            f'<li class="{side_at(perspective, point)}"><b>{point.letter}</b> <span>{told}</span> '
            f'<button class="control" hidden {target(point)}>{html(label)}</button></li>'
        )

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
