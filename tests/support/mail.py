"""A mail server on loopback that, like a firm's, takes mail only after STARTTLS and a password."""

import base64
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

MAIL_USER, MAIL_PASSWORD = "finaudit", "stamp and envelope"


def write_certificate(path):
    """A self-signed one for 127.0.0.1, with its key."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test")
    now, day, pem = datetime.now(UTC), timedelta(days=1), serialization.Encoding.PEM
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)


def _converse(stream, server):
    """Return True if the client asks for TLS."""
    secure, known = isinstance(stream, ssl.SSLSocket), False
    lines = stream.makefile("rb")
    for line in lines:
        match line.decode().split():
            case ["ehlo", _]:
                stream.sendall(b"250-Test\r\n250 %s\r\n" % (b"AUTH PLAIN" if secure else b"STARTTLS"))
            case ["STARTTLS"]:
                stream.sendall(b"220 Go on\r\n")
                return True
            case ["AUTH", "PLAIN", given] if secure:
                known = base64.b64decode(given).decode() == f"\0{MAIL_USER}\0{MAIL_PASSWORD}"
                stream.sendall(b"235 Known\r\n" if known else b"535 Unknown\r\n")
            case ["mail" | "rcpt", *_] if known:
                stream.sendall(b"250 Noted\r\n")
            case ["data"] if known:
                stream.sendall(b"354 Go on\r\n")
                text = b"".join(iter(lines.readline, b".\r\n"))
                server.received.append(message_from_bytes(text, policy=policy.default))
                stream.sendall(b"250 Taken\r\n")
            case _:
                stream.sendall(b"530 Not now\r\n" if line.strip().upper() != b"QUIT" else b"221 Bye\r\n")
    return False


@contextmanager
def mail_server(certificate):
    """Yield its port, and the list to which it adds each message."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)

    def handle(plain, _, server):
        plain.sendall(b"220 Test\r\n")
        if _converse(plain, server):
            with suppress(OSError), context.wrap_socket(plain, server_side=True) as secure:
                _converse(secure, server)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle) as server:
        server.received, server.daemon_threads = [], True
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_address[1], server.received
        finally:
            server.shutdown()
