"""The page before a game: the `chicago join` line for the host to send, or the guest's progress."""

import math
from collections.abc import Hashable, Sequence

from p2p_chicago.app.join import complete_address, routes_in
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.session.events import Listening, SessionState
from p2p_chicago.text import Text
from p2p_chicago.ui.frontend import ChangeTable
from p2p_chicago.ui.game.session_view import Sentence, join_line
from p2p_chicago.ui.screen.context import ScreenContext
from p2p_chicago.ui.screen.draw.panels import sentence_lines
from p2p_chicago.ui.screen.draw.skyline import HEIGHT, draw_skyline
from p2p_chicago.ui.screen.pages.help import how_to_play
from p2p_chicago.ui.screen.toolkit.canvas import Canvas
from p2p_chicago.ui.screen.toolkit.dialogs import PromptPage, TextPage, draw_bar
from p2p_chicago.ui.screen.toolkit.line_editor import LineEditor
from p2p_chicago.ui.screen.toolkit.page import Page
from p2p_chicago.ui.terminal.measure import width, wrap


def _rows(line: str, columns: int) -> list[str]:
    """Split a `chicago join` line into screen rows.

    A long invite is cut into even pieces, which `join` accepts and puts back together.
    """
    if len(line) <= columns:
        return [" " * min(2, columns - len(line)) + line]
    command, _space, invite = line.rpartition(" ")
    if command.endswith("--mailbox"):  # The mailbox server's URL must not be cut, so break at spaces.
        return list(wrap(line, columns))
    count = math.ceil(len(invite) / (columns - len(command) - 5))
    first, *others = wrap(invite, math.ceil(len(invite) / count))
    return [f"  {command} {first}", *(f"  {' ' * len(command)} {piece}" for piece in others)]


def ask_for_code(context: ScreenContext, begun: str = "") -> None:
    text = _("Type your friend's code (Tab completes its words), or paste their invite or address:")
    prompt = PromptPage(context.stack, _("I have a code"), text, routes_in, LineEditor(), complete_address)
    prompt.open(context.take_code)
    prompt.paste(begun)


class WaitingPage(Page):
    def __init__(self, context: ScreenContext, *, can_adjust: bool) -> None:
        """With `can_adjust`, the host gets buttons to change the house rules and the connection."""
        super().__init__(context.stack)
        self._context = context
        self._can_adjust = can_adjust
        #: The `chicago join` line that was last copied to the clipboard.
        self._copied = ""
        #: Whether the last click was on the `chicago join` line, which is then drawn as selected.
        self._selected = False
        self._wants_invite = False

    @property
    def listening(self) -> Listening | None:
        """The invite to show, or None.

        When waiting for a known friend, the invite is hidden until the player asks for it: that friend needs
        it only if our address has changed.
        """
        return (
            None
            if self._context.game.options.friend and not self._wants_invite
            else self._context.session_view.listening
        )

    def _line(self, listening: Listening) -> str:
        if listening.code and not self._wants_invite:
            return join_line(listening.code, listening.mailbox)
        return join_line(listening.invite)

    def _labels(self) -> dict[str, str]:
        labels = {"copy": _("Copy")} if self.listening else {}
        if self.listening and self.listening.code:
            labels["other"] = _("Code") if self._wants_invite else _("Long invite")
        elif self._context.session_view.listening and not self.listening:
            labels["other"] = _("Long invite")
        if self._context.waiting:
            labels |= {"code": _("I have a code"), "puzzles": _("Puzzles")}
        labels["help"] = _("How to play")
        if self.listening and self._can_adjust:
            labels |= {"rules": _("House rules"), "routes": _("Connection")}
        return {**labels, "quit": _("Leave")}

    def options(self) -> Sequence[Hashable]:
        return list(self._labels())

    def pick(self, option: Hashable) -> None:
        if option == "copy":
            if self.listening:
                self.stack.clipboard = self._copied = self._line(self.listening)
        elif option == "other":
            self._wants_invite = not self._wants_invite
        elif option == "code":
            ask_for_code(self._context)
        elif option == "puzzles":
            self._context.open_puzzles()
        elif option == "help":
            how_to_play(self.stack).open()
        elif option in ("rules", "routes"):
            self._context.game.leave(ChangeTable("rules" if option == "rules" else "routes"))
        else:
            self._context.game.leave()

    def click(self, option: Hashable) -> None:
        """A click on the `chicago join` line copies it. A Ctrl-C just after copies too, and does not quit."""
        self._selected = option == "line"
        if self._selected:
            self.pick("copy")
        else:
            super().click(option)

    def back(self) -> None:
        self.cursor = "quit"

    def paste(self, text: str) -> None:
        if self._context.waiting and text.strip():
            ask_for_code(self._context, text)
        else:
            super().paste(text)

    def press(self, key: str) -> None:
        self._selected = False
        if key in ("c-c", "c-insert"):
            self.pick("copy")
        elif key == "?":
            self.pick("help")
        elif key == "tab":
            TextPage(
                self.stack,
                _("Log"),
                lambda room: sentence_lines(self._context.session_view.perspective, self._news(), room),
            ).open()
        else:
            super().press(key)

    def _log(self) -> list[Sentence]:
        return [*self._context.log, *self._context.chat()]

    def _news(self) -> list[Sentence]:
        listening = self.listening
        log = self._log()
        # A friend who is given a short code does not need our IP addresses.
        if listening is None or (listening.code and not self._wants_invite):
            return log
        room = max((width(route.address) for route in listening.routes), default=0)
        routes = [Sentence(f"{route.address.ljust(room)}  {tr(route.reach)}") for route in listening.routes]
        # `listening.advice` names command-line flags. From the menu, the "Connection" button does the same.
        in_the_menu = Text('If your friend is not on this network, say so under "Connection".')
        advice = (
            [Sentence(""), Sentence(tr(in_the_menu if self._can_adjust else listening.advice))]
            if listening.advice
            else []
        )
        return [*routes, *advice, *([Sentence(""), *log] if log else [])]

    def draw(self, canvas: Canvas) -> None:
        met = self._context.session_view.state is SessionState.NEGOTIATING
        title = _("Setting the table...") if met else _("Waiting for your friend")
        draw_bar(canvas, title, ("call", self.stack.cue))
        body = canvas.area(2, 0, min(canvas.width - 4, 100))
        y = 2
        if self.listening:
            y = self._draw_line(canvas, body, self.listening)
        x = 0
        for option, label in self._labels().items():
            if x + width(label) + 2 > body.width:
                x = 0
                y = y + 1
            x = self.button(body, x, y, option, label)
        y += 2
        if self.listening and (self._wants_invite or not self.listening.code):
            body.rule(y, _("Who can reach you"))
            y += 1
        lines = sentence_lines(self._context.session_view.perspective, self._news(), body.width)
        room = canvas.height - y
        if len(lines) > room:
            # Cut from the middle: the first lines say how to reach the host, and the last what just happened.
            head = room // 2 if self.listening else 0
            lines[head : len(lines) - room + head + 1] = [("dim", _("... Tab shows it all ..."))]
        for row, (style, line) in enumerate(lines, y):
            body.put(0, row, line.lstrip(), style)
        if (sky := min(room - len(lines) - 1, HEIGHT)) > HEIGHT // 2:
            draw_skyline(canvas.area(0, canvas.height - sky))

    def _draw_line(self, canvas: Canvas, body: Canvas, listening: Listening) -> int:
        line = self._line(listening)
        # Leave the last column free: a window of 79 columns is still given a canvas of 80.
        rows = _rows(line, canvas.width - 1)
        if listening.code and not self._wants_invite:
            intro = _('Read this code to your friend, for "I have a code" or a terminal:')
        elif len(rows) == 1:
            intro = _('Send this line to your friend, for "I have a code" or a terminal:')
        else:
            intro = _("Send all of this to your friend. It is one line, and is copied as one:")
        y = body.paragraph(2, intro) + 1
        canvas.buffer.has_selection = self._selected and self._copied == line
        style = "strong selected" if canvas.buffer.has_selection else "strong"
        if len(rows) > 1:
            canvas.buffer.unbroken = (y, rows, style)
        canvas.hit_box("line", 0, y, canvas.width, len(rows))
        for row in rows:
            canvas.put(0, y, row, style)
            y += 1
        if self._copied == line:
            hint = _("Copied. If it does not paste, hold Shift (Fn on a Mac) and select it.")
            body.put(0, y, hint, "good")
        return y + 1


class InvitePage(WaitingPage):
    """The invite shown over a game, for a friend who needs it to come back."""

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context, can_adjust=False)
        self._wants_invite = context.game.options.friend is not None

    def _labels(self) -> dict[str, str]:
        return {**super()._labels(), "quit": _("Back to the table")}

    def _log(self) -> list[Sentence]:
        return []

    def pick(self, option: Hashable) -> None:
        if option == "quit":
            self.back()
        else:
            super().pick(option)

    def back(self) -> None:
        self.stack.close(self)
