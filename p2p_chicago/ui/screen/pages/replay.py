"""A past game, step by step with both hands shown, and its analysis."""

from collections.abc import Hashable, Sequence
from functools import partial

from p2p_chicago.bots.advice import Judgement
from p2p_chicago.language.i18n import _
from p2p_chicago.rules import Place, Recap
from p2p_chicago.ui.analysis import analysis_lines
from p2p_chicago.ui.analysis.review import lettered_moves, tell_better
from p2p_chicago.ui.frontend import PlayOn
from p2p_chicago.ui.screen.draw.board import Marks, colour_of
from p2p_chicago.ui.screen.draw.panels import Panels, draw_log
from p2p_chicago.ui.screen.pages.analysing import Analyser
from p2p_chicago.ui.screen.toolkit.canvas import Canvas, Span
from p2p_chicago.ui.screen.toolkit.dialogs import Dialog, TextPage, draw_bar, enter_key
from p2p_chicago.ui.screen.toolkit.page import Page, draw_keys
from p2p_chicago.ui.screen.toolkit.page_stack import PageStack
from p2p_chicago.ui.session_view import Sentence
from p2p_chicago.ui.typed_line import spelt
from p2p_chicago.ui.wording.moves import Perspective, card_name, foresee, tell_played, touched
from p2p_chicago.ui.wording.results import tell_ending

#: Rows on each side of the chart's axis.
_CHART = 4


class AnalysisPage(TextPage):
    """The analysis, which is worked out when it is first looked at."""

    def __init__(
        self, stack: PageStack, recap: Recap, perspective: Perspective, play_on: PlayOn | None
    ) -> None:
        super().__init__(stack, _("Analysis"), self._text)
        self._recap, self._perspective, self._play_on = recap, perspective, play_on
        self.analyser = Analyser(stack, recap)

    def appear(self) -> None:
        self.analyser.start()

    def vanish(self) -> None:
        self.analyser.stop()

    def _costly(self) -> dict[str, Judgement]:
        analysis = self.analyser.analysis
        return lettered_moves(analysis) if analysis else {}

    def options(self) -> Sequence[Hashable]:
        """The cursor starts on the reader's own costliest move."""
        costly = self._costly()
        return sorted(costly, key=lambda letter: costly[letter].by != self._perspective.near)

    def pick(self, option: Hashable) -> None:
        page = ReplayPage(self.stack, self._recap, self._perspective, self._play_on, self)
        page.show_better(self._costly()[str(option)])
        page.open()

    def press(self, key: str) -> None:
        if self.options() and key in ("up", "down", "enter"):
            Page.press(self, key)
            super().press("end")  # the list comes last, and may not all fit under the chart
        else:
            super().press(key)

    def keys(self) -> list[tuple[str, str, str]]:
        return (
            [("down", "↑↓", _("move")), enter_key(_("see it on the board"))]
            if self.options()
            else super().keys()
        )

    def draw_row(self, canvas: Canvas, line: str, style: str) -> None:
        super().draw_row(canvas, line, style)
        for letter in self._costly():
            if line.startswith(f" {letter}  "):
                self.button(canvas, 0, 0, letter, letter)
                canvas.hit_box(letter, 0, 0, canvas.width)

    def _text(self, room: int) -> list[Span]:
        if analysis := self.analyser.analysis:
            lines = analysis_lines(
                analysis, self._recap, self._perspective.names, room, self.stack.look.ascii
            )
            # The chart hangs on its axis: Tony's lead above it, Tino's below.
            axis = next((row for row, line in enumerate(lines) if "50:50" in line), 0)
            return [
                (
                    colour_of(self._perspective, "tony" if row < axis else "tino")
                    if abs(row - axis) <= _CHART
                    else "",
                    line,
                )
                if row != axis
                else ("dim", line)
                for row, line in enumerate(lines)
            ]
        return self.analyser.progress_lines(room)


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
        """`review` is the analysis that this page is opened from. `private`: see `Frontend.replay`."""
        super().__init__(stack, _("Replay"))
        self._recap, self._perspective, self._step = private or recap, perspective, 0
        self._told = [
            [Sentence(text, son or "plain") for son, text in tell_played(perspective, played)]
            for played in self._recap.history
        ]
        self.review = review or AnalysisPage(stack, recap, perspective, play_on)
        self._play_on = play_on
        #: The move whose better one is previewed, whenever the replay stands just before it.
        self._judged: Judgement | None = None

    def show_better(self, judged: Judgement) -> None:
        self._step, self._judged = judged.step, judged

    @property
    def _previewed(self) -> Judgement | None:
        return self._judged if self._judged and self._judged.step == self._step else None

    def press(self, key: str) -> None:
        history, step = self._recap.history, self._step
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
            you = self._previewed.by if self._previewed else self._perspective.near
            self.stack.start(partial(self._play_on, self._recap, self._step, you))
        elif key in ("escape", "q", "a"):
            self.back()

    def click(self, option: Hashable) -> None:
        if isinstance(option, int):
            self._step = option
        else:
            super().click(option)

    def draw(self, canvas: Canvas) -> None:
        recap, perspective, step = self._recap, self._perspective, self._step
        panels, position, total = Panels(canvas, perspective), recap.position(step), len(recap.history)
        latest = self._told[step - 1] if step else [Sentence(_("The deal."))]
        draw_bar(canvas, self.title, ("call", self.stack.cue))
        if judged := self._previewed:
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
        x = panels.headline(
            ("button", _("MOVE {step}/{total}", step=str(step).rjust(len(str(total))), total=total)), ""
        )
        length = panels.prompt.width - x
        for cell in range(length):
            there = round(cell * total / (length - 1))
            panels.prompt.put(x + cell, 0, *(("━", "gold") if there <= step else ("─", "rule")))
            panels.prompt.hit_box(there, x + cell, 0, 1)
        if judged:
            better, reason = tell_better(perspective, judged)
            panels.advise(("gold", better), ("", reason))
        else:
            panels.advise(
                ("", " ".join(sentence.text for sentence in latest)),
                ("strong", tell_ending(perspective, recap) if step == total else ""),
                ("gold", self._judgement()),
            )
        keys = [("left", "←", _("previous")), ("right", "→", _("next")), ("down", "↑↓", _("whole turn"))]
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
        perspective, top = self._perspective, int(canvas.height > 4)
        canvas.rule(top, _("Hands"))
        for y, son in enumerate(perspective.sons, 2 * top + 1):
            canvas.put(0, y, perspective.names[son], f"{colour_of(perspective, son)} strong")
            for slot, card in enumerate(self._recap.hand(son, self._step)):
                canvas.put(20 + 16 * slot, y, card_name(card))

    def _judgement(self) -> str:
        analysis = self.review.analyser.analysis
        if analysis is None:
            return ""
        chance = round(100 * analysis.chances[self._step])
        told = _("Chances for {name}: {chance}%.", name=self._perspective.names["tony"], chance=chance)
        for judged in analysis.judgements:
            if judged.step == self._step - 1 and (cost := round(100 * judged.cost)):
                told += " " + _("Better by {cost}%: {move}.", move=spelt(judged.better), cost=cost)
        return told
