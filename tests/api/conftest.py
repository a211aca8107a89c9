import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network

import pytest

from finaudit.api.webhooks import destinations
from tests.api.calling import Caller


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only names that resolve, by default none. And nothing but 127.0.0.1 can be connected to."""
    known, connect = {}, socket.create_connection

    def resolve(host, port):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return known[host]

    def loopback_only(address, *arguments, **options):
        assert address[0] == "127.0.0.1", f"A test tried to connect to {address}."
        return connect(address, *arguments, **options)

    monkeypatch.setattr(destinations, "resolve", resolve)
    monkeypatch.setattr(socket, "create_connection", loopback_only)
    return known


@pytest.fixture
def api(auditor):
    return Caller(auditor)


@pytest.fixture
def receiver(names, settings):
    """A server on loopback that keeps what it is sent, and answers with its `statuses` in turn, then 204.

    Give it a `tls` context, and it speaks HTTPS.
    """

    class Server(ThreadingHTTPServer):
        tls = None

        def get_request(self):
            connection, address = super().get_request()
            return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection, address

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.append((body, dict(self.headers)))
            self.send_response(server.statuses.pop(0) if server.statuses else 204)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        server.received, server.statuses = [], []
        server.url = f"http://receiver.test:{server.server_port}/hook"
        names["receiver.test"] = ["127.0.0.1"]
        settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
