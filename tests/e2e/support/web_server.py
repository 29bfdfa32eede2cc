"""A server on loopback that serves a folder, stands in for a proxy, and fails when told to."""

import base64
import contextlib
import functools
import http.server
import select
import socket
import ssl
import threading
from urllib.parse import urlsplit

from libraries import run


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append(self.path)
        if login := self.headers["Authorization"]:
            self.server.logins.append(base64.b64decode(login.split()[1]).decode())
        self.path = urlsplit(self.path).path  # a proxy is given the whole URL
        match self.server.mishaps.pop(0) if self.server.mishaps else None:
            case None:
                super().do_GET()
            case "cut off":
                with self.send_head() as file:
                    self.wfile.write(file.read(100))
            case int(status):
                self.send_error(status)

    def do_CONNECT(self):
        self.server.requests.append(self.path)
        with socket.create_connection(("127.0.0.1", int(self.path.split(":")[1]))) as site:
            self.send_response(200)
            self.end_headers()
            other_end = {site: self.connection, self.connection: site}
            with contextlib.suppress(ConnectionError):
                while data := (ready := select.select(other_end, [], [])[0][0]).recv(1 << 16):
                    other_end[ready].sendall(data)


@contextlib.contextmanager
def serving(folder, certificate_and_key=None):
    """`requests` and `logins` list what came. Each request takes one of any `mishaps`."""
    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if certificate_and_key:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate_and_key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.url = (
            f"{'https' if certificate_and_key else 'http'}://127.0.0.1:{server.server_port}"
        )
        server.requests, server.logins, server.mishaps = [], [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def make_certificate(folder):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    run(
        *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate),
    )
    return certificate, key
