"""What Wine 8 lacks, made up for in the libraries that ask for it. The product is left as it is."""

import importlib.util
import sys
from types import SimpleNamespace

# With this, `platform` does without WMI, where Wine crashes.
sys.modules["_wmi"] = None


def without_select_handles(trio_windows):
    """trio looks for a layered network driver by two questions to a socket. Wine knows only the first."""
    base = trio_windows.WSAIoctls.SIO_BASE_HANDLE
    trio_windows.WSAIoctls = SimpleNamespace(SIO_BASE_HANDLE=base, SIO_BSP_HANDLE_SELECT=base)


def without_vt_output(windows10):
    """Wine's console says yes to the VT modes, then prints the escape sequences."""
    windows10.is_win_vt100_enabled = lambda: False


def without_vt_input(win32):
    """It also gives Esc as a key with no character."""
    win32._is_win_vt100_input_enabled = lambda: False
    win32.ConsoleInputReader.keycodes[0x1B] = win32.Keys.Escape


class AfterImport:
    """Loads a module as usual, then mends it. Importing it from here would change what each process loads."""

    def __init__(self, name, mend):
        self._name, self._mend = name, mend

    def find_spec(self, name, _path, _target=None):
        if name != self._name:
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        self._loader, spec.loader = spec.loader, self
        return spec

    def create_module(self, _spec):
        return None

    def exec_module(self, module):
        self._loader.exec_module(module)
        self._mend(module)


sys.meta_path[:0] = [
    AfterImport("trio._core._io_windows", without_select_handles),
    AfterImport("prompt_toolkit.output.windows10", without_vt_output),
    AfterImport("prompt_toolkit.input.win32", without_vt_input),
]
