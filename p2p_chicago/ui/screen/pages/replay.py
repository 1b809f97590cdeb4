"""A past game, step by step with both hands shown."""

from collections.abc import Hashable
from functools import partial

from p2p_chicago.bots.analysis import Judgement
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Place, Recap
from p2p_chicago.ui.analysis.story import (
    tell_better,
    tell_chances,
    tell_mistake,
    tell_point_at_step,
    tell_reason,
)
from p2p_chicago.ui.analysis.turning_points import TurningPoint, point_at
from p2p_chicago.ui.frontend import PlayOn
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.screen.draw.board import Marks, colour_of
from p2p_chicago.ui.screen.draw.panels import Panels, draw_log
from p2p_chicago.ui.screen.pages.analysis import AnalysisPage
from p2p_chicago.ui.screen.toolkit.canvas import Canvas
from p2p_chicago.ui.screen.toolkit.dialogs import Dialog, draw_bar, enter_key
from p2p_chicago.ui.screen.toolkit.page import draw_keys
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.wording.moves import Perspective, card_name, foresee, tell_played, touched
from p2p_chicago.ui.wording.results import tell_ending


def analysis_page(
    stack: PageStack, recap: Recap, perspective: Perspective, play_on: PlayOn | None
) -> AnalysisPage:
    """Build the analysis page. Picking a move in its list opens the replay at that move."""

    def show(point: TurningPoint) -> None:
        replay = ReplayPage(stack, recap, perspective, play_on, review)
        replay.go_to(point)
        replay.open()

    review = AnalysisPage(stack, recap, perspective, show)
    return review


class ReplayPage(Dialog[None]):
    def __init__(
        self,
        stack: PageStack,
        recap: Recap,
        perspective: Perspective,
        play_on: PlayOn | None = None,
        review: AnalysisPage | None = None,
        private: Recap | None = None,
    ) -> None:
        """Step through the game `recap`.

        `review` is the analysis page that opened this replay, if any. `private` is the same game with the
        player's own hidden cards added: it is shown in place of `recap`, but never analysed.
        """
        super().__init__(stack, _("Replay"))
        self._recap = private or recap
        self._perspective = perspective
        self._step = 0
        self._told = [
            [Sentence(text, son or "plain") for son, text in tell_played(perspective, played)]
            for played in self._recap.history
        ]
        self.review = review or analysis_page(stack, recap, perspective, play_on)
        self._play_on = play_on
        #: The turning point picked on the analysis page. If it is a mistake, the player is asked to find a
        #: better move whenever the replay is at the position just before it.
        self._point: TurningPoint | None = None
        self._better_shown = False

    def go_to(self, point: TurningPoint) -> None:
        """Go to the step just before a mistake, or just after a stroke of luck."""
        self._step = point.step + (point.mistake is None)
        self._point = point

    def appear(self) -> None:
        self.ignore_enter()

    @property
    def _posed(self) -> Judgement | None:
        return self._point.mistake if self._point and self._point.step == self._step else None

    @property
    def _looking(self) -> Judgement | None:
        """The mistake for which the player is asked to find a better move, or None once the answer is shown.

        Meanwhile the other hand is hidden, as it was from the player who made the mistake.
        """
        return None if self._better_shown else self._posed

    def press(self, key: str) -> None:
        if key == "enter" and self._looking:
            self._better_shown = self.accepts_enter()
            return
        history = self._recap.history
        step = self._step
        turns = [
            0,
            *(index for index, played in enumerate(history, 1) if isinstance(played.move, Place)),
            len(history),
        ]
        steps = {
            **dict.fromkeys(("right", "enter", " ", "wheel-down"), step + 1),
            **dict.fromkeys(("left", "backspace", "wheel-up"), step - 1),
            **dict.fromkeys(("down", "pagedown"), min((turn for turn in turns if turn > step), default=step)),
            **dict.fromkeys(("up", "pageup"), max((turn for turn in turns if turn < step), default=step)),
            "home": 0,
            "end": len(history),
        }
        self._step = max(0, min(steps.get(key, step), len(history)))
        if key == "a" and self.review not in self.stack.pages:
            self.review.open()
        elif key == "p" and self._play_on:
            you = self._posed.by if self._posed else self._perspective.near
            self.stack.start(partial(self._play_on, self._recap, self._step, you))
        elif key in ("escape", "q", "a"):
            self.back()

    def click(self, option: Hashable) -> None:
        if isinstance(option, int):
            self._step = option
        else:
            super().click(option)

    def draw(self, canvas: Canvas) -> None:
        recap = self._recap
        perspective = self._perspective
        step = self._step
        panels = Panels(canvas, perspective)
        position = recap.position(step)
        total = len(recap.history)
        latest = self._told[step - 1] if step else [Sentence(_("The deal."))]
        draw_bar(canvas, self.title, ("call", self.stack.cue))
        judged = self._posed
        if judged and self._better_shown:
            marks = Marks(picked=touched(position.pending or judged.better), before=position)
            panels.district(foresee(position, judged.better), marks)
        else:
            recent = touched(recap.history[step - 1].move) if step else frozenset()
            panels.district(position, Marks(recent=recent))
        draw_log(
            panels.players(position),
            perspective,
            [sentence for told in self._told[:step] for sentence in told],
            len(latest),
        )
        self._draw_hands(panels.hand)
        # At a mistake the board shows the position before the move, so add 1 to match the move's number in
        # the analysis.
        number = str(step + bool(judged)).rjust(len(str(total)))
        x = panels.headline(("button", _("MOVE {step}/{total}", step=number, total=total)), "")
        length = panels.prompt.width - x
        for cell in range(length):
            there = round(cell * total / (length - 1))
            panels.prompt.put(x + cell, 0, *(("■", "gold") if there <= step else ("─", "rule")))
            panels.prompt.hit_box(there, x + cell, 0, 1)
        keys = [("left", "←", _("previous")), ("right", "→", _("next")), ("down", "↑↓", _("whole turn"))]
        if judged and self._better_shown:
            reason = tell_reason(perspective, judged, perspective.near)
            panels.advise(("gold", tell_better(perspective, judged)), ("", reason))
        elif judged and self._point:
            mistake = tell_mistake(perspective, self._point)
            panels.advise(("gold", mistake), ("", _("Can you find a better move?")))
            keys = [enter_key(_("show it"))]
        else:
            panels.advise(
                ("", " ".join(sentence.text for sentence in latest)),
                ("strong", tell_ending(perspective, recap) if step == total else ""),
                ("gold", self._judgement()),
            )
        practise = _("play as them") if judged and judged.by != perspective.near else _("practise")
        draw_keys(
            panels.line,
            0,
            [
                *keys,
                ("a", "a", _("analysis")),
                *[("p", "p", practise)] * bool(self._play_on),
                self.escape_key(),
            ],
        )

    def _draw_hands(self, canvas: Canvas) -> None:
        perspective = self._perspective
        top = int(canvas.height > 4)
        canvas.rule(top, _("Hands"))
        for y, son in enumerate(perspective.sons, 2 * top + 1):
            canvas.put(0, y, perspective.names[son], f"{colour_of(perspective, son)} strong")
            hidden = self._looking and self._looking.by != son
            for slot, card in enumerate(self._recap.hand(son, self._step)):
                canvas.put(20 + 16 * slot, y, "?" if hidden else card_name(card))

    def _judgement(self) -> str:
        analysis = self.review.analyser.analysis
        if analysis is None:
            return ""
        perspective = self._perspective
        chances = tell_chances(perspective, analysis, self._step)
        if not (point := point_at(analysis, self._step - 1)):
            return chances
        told = tell_point_at_step(perspective, analysis, point)
        return f"{told} {tell_better(perspective, point.mistake)}" if point.mistake else told
