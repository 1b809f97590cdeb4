"""The web page's HTML. It is whole without its script, and then shows the last position."""

import json
from base64 import b64encode, encodebytes
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from p2p_chicago.app.replay import Replay
from p2p_chicago.bots.advice import Analysis, Judgement
from p2p_chicago.fairplay.transcript import PAGE_TAG, dump
from p2p_chicago.language.i18n import _, language, plural, tr
from p2p_chicago.rules import CARDS, STANDARD, Recap
from p2p_chicago.rules.pieces import COLUMNS, FACE_UP, HAND_SIZE, ROWS
from p2p_chicago.ui.analysis.review import lettered_moves
from p2p_chicago.ui.reports.verdicts import tell_unproved
from p2p_chicago.ui.web.fields import Field, board_fields, fields_at, side_of
from p2p_chicago.ui.wording.guide import CARD_EFFECTS, STREET_NAMES
from p2p_chicago.ui.wording.moves import (
    Perspective,
    card_name,
    foresee,
    tell_move,
    tell_played,
    tell_ruleset,
    touched,
)


def render(replay: Replay, analysis: Analysis) -> str:
    recap, perspective = replay.recap, Perspective.of(replay.you, replay.names)
    assert replay.audit.referee is not None
    total, ruleset = len(recap.history), recap.last.ruleset
    steps = [
        fields_at(perspective, recap, step) | _caption(perspective, recap, step) for step in range(total + 1)
    ]
    for fields, tony in zip(steps, analysis.chances, strict=True):
        chance = round(100 * (tony if perspective.near == "tony" else 1 - tony))
        name = perspective.names[perspective.near]
        fields["chance"] = Field(text=_("Chances for {name}: {chance}%.", name=name, chance=chance))
    shown = {name: _span(name, field) for name, field in steps[-1].items()}
    style, script = _asset("page.css"), _asset("page.js")
    near, far = (perspective.names[son] for son in perspective.sons)
    outcome, *flaws = tell_unproved(replay.audit)
    words = {
        "language": language(),
        "title": _("{near} against {far}", near=near, far=far),
        "near": near,
        "far": far,
        "outcome": outcome,
        "board_name": _("The district"),
        "first": _("First move"),
        "previous": _("Previous move"),
        "next": _("Next move"),
        "last": _("Last move"),
        "slider": _("Move number"),
        "signs": _(
            "A free corner shows its number, in gold if it is the lowest. Each street ends with its money,"
            " in the colour of whoever took it, and the two sums, {near}'s first.",
            near=near,
        ),
        "no_script": _("This is the last position. Open the file in a web browser to step through the game."),
        "chart_name": plural("Winning chances over {n} move", "Winning chances over {n} moves", total),
        "moves_name": _("All the moves"),
        "rules_name": _("How to read the board"),
        "rules": _(
            "A turn is one card, then one tile, which goes on the lowest number. When a street (a row or a"
            " column) is full, the higher sum takes its money. The richer player wins. {near} has the square"
            " tiles, and {far} the round ones.",
            near=near,
            far=far,
        ),
        "house_rules": "" if ruleset == STANDARD else " ".join(tell_ruleset(ruleset)),
        "check_name": _("Did it really go like this?"),
        "check": _(
            "This page proves nothing: whoever sent it could have edited it. It carries the game's signed"
            " transcript. To check that, install p2p-chicago, run this on the file, and compare:"
        ),
        "command": _("chicago verify FILE.html"),
        "credit": _(
            "Tony & Tino is a board game by Bruno Cathala (Descartes, 2002). This page is unofficial."
        ),
    }
    return Template(_asset("page.html")).substitute(
        {name: escape(text) for name, text in words.items()},
        **{name: shown[name] for name in ("count", "said", "chance")},
        total=total,
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        flaws="".join(f'<p class="flaw">{escape(line)}</p>' for line in flaws),
        board=_board(shown),
        players=_player("near", near, shown) + _player("far", far, shown),
        chart=_chart(perspective, analysis),
        costly=_costly(perspective, recap, analysis),
        moves=_moves(perspective, recap),
        cards="".join(
            f"<dt>{escape(card_name(card))}</dt><dd>{escape(tr(CARD_EFFECTS[card]))}</dd>"
            for card in CARDS
            if ruleset.deck.count(card)
        ),
        steps=_script_data(perspective, recap, analysis, steps),
        transcript=f"{PAGE_TAG}\n{encodebytes(dump(replay.audit.referee.records())).decode()}</script>",
    )


def _asset(name: str) -> str:
    return files("p2p_chicago.ui.web").joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()


def _caption(perspective: Perspective, recap: Recap, step: int) -> dict[str, Field]:
    told = [_("The deal."), _("Step with the buttons or the arrow keys, or swipe the board.")]
    if step:
        told = [sentence for _son, sentence in tell_played(perspective, recap.history[step - 1])]
    return {
        "count": Field(text=_("MOVE {step}/{total}", step=step, total=len(recap.history))),
        "said": Field(text=" ".join(told)),
    }


def _script_data(
    perspective: Perspective, recap: Recap, analysis: Analysis, steps: list[dict[str, Field]]
) -> str:
    """What changes at each step, and at each better move."""
    better = {}
    for judged in lettered_moves(analysis).values():
        position = recap.position(judged.step)
        marked = touched(position.pending or judged.better)
        fields = board_fields(perspective, foresee(position, judged.better), marked)
        fields["count"] = Field("better", _("Better than move {number}", number=judged.step + 1))
        fields["said"] = Field(text=_tell_better(perspective, recap, judged))
        better[judged.step] = _changes(steps[judged.step], fields)
    data = {"steps": list(map(_changes, [{}, *steps], steps)), "better": better}
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _tell_better(perspective: Perspective, recap: Recap, judged: Judgement) -> str:
    """In words, since a friend does not know the notation."""
    move = tell_move(perspective, judged.by, judged.better, recap.position(judged.step))
    reason = _("Advice to {name}: {reason}", name=perspective.names[judged.by], reason=judged.reason)
    return f"{move}\n{reason}"


def _changes(before: dict[str, Field], after: dict[str, Field]) -> dict[str, Field]:
    return {name: field for name, field in after.items() if before.get(name) != field}


def _span(name: str, field: Field) -> str:
    label = f' role="img" aria-label="{escape(field.label)}"' if field.label else ""
    return f'<span id="{name}" class="{field.style}"{label}>{escape(field.text)}</span>'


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
        f'<section class="player {side}"><h2><bdi>{escape(name)}</bdi></h2>{shown[f"money-{side}"]}'
        f"<p>{tiles}{cards}</p></section>"
    )


def _chart(perspective: Perspective, analysis: Analysis) -> str:
    """On a canvas of 400 by 120, with the near player's lead above the middle."""
    last = max(len(analysis.chances) - 1, 1)
    points = [
        (round(400 * step / last, 1), round(120 * (1 - tony if perspective.near == "tony" else tony), 1))
        for step, tony in enumerate(analysis.chances)
    ]
    outline = " ".join(f"{x},{y}" for x, y in [(0, 60), *points, (points[-1][0], 60)])
    parts = [
        f'<polygon class="{side}" clip-path="url(#{side}-half)" points="{outline}"/>'
        for side in ("near", "far")
    ]
    for letter, judged in lettered_moves(analysis).items():
        x, y = points[judged.step]
        parts.append(
            f'<g data-better="{judged.step}" class="{side_of(perspective, judged.by)}" '
            f'transform="translate({x} {y})"><circle r="9"/>'
            f'<text y="4">{letter}</text></g>'
        )
    return "".join(parts)


def _costly(perspective: Perspective, recap: Recap, analysis: Analysis) -> str:
    def item(letter: str, judged: Judgement) -> str:
        played = recap.history[judged.step]
        move = tell_move(perspective, played.by, played.move, played.before)
        if trick := played.before.pending:
            move = f"{tell_move(perspective, played.before.mover, trick, played.before)} {move}"
        cost = _("-{cost}%", cost=round(100 * judged.cost))
        return (
            f'<li><button data-better="{judged.step}" class="{side_of(perspective, judged.by)}">'
            f"<b>{letter}</b> <span>{judged.step + 1}. {escape(move)}</span> "
            f"<i>{escape(cost)}</i></button></li>"
        )

    if not (moves := sorted(lettered_moves(analysis).items())):
        return ""
    heading, how = _("The costliest moves"), _("Pick one to see what the computer would have played.")
    return (
        f'<h2>{escape(heading)}</h2><p class="with-script note">{escape(how)}</p>'
        f'<ul id="costly">{"".join(item(*move) for move in moves)}</ul>'
    )


def _moves(perspective: Perspective, recap: Recap) -> str:
    def item(step: int) -> str:
        played = recap.history[step - 1]
        move, *streets = (escape(sentence) for _son, sentence in tell_played(perspective, played))
        told = " ".join([move, *(f"<strong>{street}</strong>" for street in streets)])
        return f'<li data-step="{step}" class="{side_of(perspective, played.by)}">{told}</li>'

    return "\n".join(map(item, range(1, len(recap.history) + 1)))
