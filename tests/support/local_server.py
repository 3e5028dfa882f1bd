"""An HTTP server on the loopback interface, for mocks of the model hub and the package index."""

import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serve_http(handle_get):
    """Yield the base URL of a server that calls `handle_get(request)` for each GET and HEAD."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(ConnectionError):
                handle_get(self)

        do_HEAD = do_GET

        def send_content(self, content, status=200, length=None, content_type="text/html"):
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(length or len(content)))
            self.end_headers()
            self.wfile.write(content if self.command == "GET" else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def reserve_closed_port():
    """Yield the URL of a port that is bound, so that nothing else takes it, but refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
