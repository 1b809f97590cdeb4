"""Bytes for a headless screen, through prompt_toolkit's own parser and the real key bindings."""

from contextlib import contextmanager

from prompt_toolkit.application import create_app_session
from prompt_toolkit.application.current import set_app
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from p2p_chicago.ui.screen.toolkit.application import application


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


@contextmanager
def keyboard(screen):
    """Gives `send(data)`. With `pause=False`, the next data follows at once."""
    with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
        app = application(screen.stack, 256)
        with set_app(app):
            app.renderer.render(app, app.layout)  # the mouse needs a first frame
        screen.stack.resize(80, 24)

        async def send(data, *, pause=True):
            data = data.encode() if isinstance(data, str) else data
            with set_app(app):
                for start in range(0, len(data), 1024):  # as much as one read takes
                    pipe.send_bytes(data[start : start + 1024])
                    app.key_processor.feed_multiple(app.input.read_keys())
                app.key_processor.feed_multiple(app.input.flush_keys() if pause else [])
                app.key_processor.process_keys()
            if pause:
                await screen.settle()

        yield send
