"""Serves a folder on loopback, as a bucket of COGs is served."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, unquote(self.path.partition("?")[0])
        server.asked.append(path)
        if path in server.redirects:
            return self._reply(302, b"", Location=server.redirects[path])
        if not (file := server.folder / path.lstrip("/")).is_file():
            return self._reply(404, b"")

        data, asked = file.read_bytes(), re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if not (asked and server.has_ranges):
            return self._reply(200, data)
        start, end = int(asked[1]), min(int(asked[2]), len(data) - 1)
        return self._reply(206, data[start : end + 1], **{"Content-Range": f"bytes {start}-{end}/{len(data)}"})

    def _reply(self, status, data, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.server.sent.append(len(data))
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.has_ranges, server.redirects, server.asked, server.sent = folder, True, {}, [], []
        server.address = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *client: None  # A client that only wants the headers hangs up.
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
