"""An unofficial, serverless implementation of Bruno Cathala's Tony & Tino.

The names below are the public API. The subpackages may change in any release.
"""

from p2p_chicago.errors import ChicagoError

__all__ = ["ChicagoError", "__version__", "verify"]
__version__ = "1.0.0"


def verify(transcript: bytes, /, *copies: bytes) -> dict[str, object]:
    """What `chicago verify --json` says of one game, given the bytes of one or more copies.

    Raises `ChicagoError` for bytes that are no transcript at all.
    """
    import json

    from p2p_chicago.fairplay.audit import Audit
    from p2p_chicago.ui.reports.verdicts import as_json

    audit = Audit((f"copy {n}", data) for n, data in enumerate((transcript, *copies), 1))
    return dict(json.loads(json.dumps(as_json(audit))))  # lists for tuples, as a script would read it
