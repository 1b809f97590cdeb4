"""TLS 1.3 with a self-signed certificate. It only encrypts: `handshake.py` proves who the peer is."""

import secrets
import ssl
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.link.frames import Garbled, LinkLost
from p2p_chicago.text import Text


class Server:
    """A host's throwaway certificate, good for one session."""

    def __init__(self) -> None:
        # The ssl module loads keys only from a file, so the key goes there under a one-time password.
        password = secrets.token_hex(32).encode("ascii")
        self.certificate, key = _self_signed(password)
        self._context = _context(ssl.PROTOCOL_TLS_SERVER)
        self._context.num_tickets = 0
        try:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "host.pem")
                path.write_bytes(key + ssl.DER_cert_to_PEM_cert(self.certificate).encode("ascii"))
                self._context.load_cert_chain(path, password=password)
        except OSError as error:
            raise ChicagoError(
                Text(
                    "Cannot write a temporary file ({reason}). Make room on the disk, or set TMPDIR.",
                    reason=error.strerror,
                )
            ) from error

    async def accept(self, stream: trio.abc.Stream) -> trio.abc.Stream:
        return await _secure(stream, self._context, server_side=True)


async def connect(stream: trio.abc.Stream) -> tuple[trio.abc.Stream, bytes]:
    """Return the encrypted stream, and the certificate that the other end showed."""
    secured = await _secure(stream, _context(ssl.PROTOCOL_TLS_CLIENT), server_side=False)
    certificate = secured.getpeercert(binary_form=True)
    if not certificate:
        raise Garbled("no certificate")
    return secured, certificate


def _context(side: "ssl._SSLMethod") -> ssl.SSLContext:
    # `create_default_context` is avoided, since it would write our session keys to $SSLKEYLOGFILE.
    context = ssl.SSLContext(side)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


async def _secure(
    stream: trio.abc.Stream, context: ssl.SSLContext, *, server_side: bool
) -> "trio.SSLStream[trio.abc.Stream]":
    # Frames carry their own length, so a missing close_notify hides nothing.
    secured = trio.SSLStream(stream, context, server_side=server_side, https_compatible=True)
    try:
        await secured.do_handshake()
    except trio.BrokenResourceError as error:
        if is_tls_fault(error):
            raise Garbled("not TLS 1.3") from error
        raise LinkLost("the connection ended during the TLS handshake") from error
    return secured


def is_tls_fault(error: trio.BrokenResourceError) -> bool:
    """Whether the error is a failure of TLS itself, rather than the other end hanging up."""
    cause = error.__cause__
    return isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError | ssl.SSLSyscallError)


def _self_signed(password: bytes) -> tuple[bytes, bytes]:
    """A certificate in DER and its encrypted key in PEM."""
    # These modules are slow to import, and only the side that answers a call needs them.
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "chicago")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime(2000, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(9999, 12, 31, tzinfo=UTC),
    ).sign(key, hashes.SHA256())
    return certificate.public_bytes(serialization.Encoding.DER), key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(password),
    )
