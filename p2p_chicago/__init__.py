"""An unofficial, serverless implementation of Bruno Cathala's Tony & Tino.

The names below are the public API. The subpackages may change in any release.
"""

from typing import TYPE_CHECKING

from p2p_chicago.errors import ChicagoError

if TYPE_CHECKING:
    from p2p_chicago.fairplay.report import Report

__all__ = ["ChicagoError", "__version__", "verify"]
__version__ = "2.0.0"


def verify(transcript: bytes, /, *copies: bytes) -> "Report":
    """What `chicago verify --json` says of one game, given the bytes of one or more copies.

    Raises `ChicagoError` for bytes that are no transcript at all.
    """
    from p2p_chicago.fairplay.report import report_of
    from p2p_chicago.fairplay.verifier import Audit

    return report_of(Audit((f"copy {n}", data) for n, data in enumerate((transcript, *copies), 1)))
