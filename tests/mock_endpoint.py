"""An OpenAI-compatible server on loopback, whose replies a test decides."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

USAGE = {"prompt_tokens": 1000, "completion_tokens": 20, "total_tokens": 1020}


class Raw(NamedTuple):
    status: int
    body: object = b""
    headers: dict = {}


def images_in(request):
    return tuple(part["image_url"]["url"] for part in request["messages"][0]["content"][1:])


def completion(text, finish="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish, "index": 0}
    return Raw(200, {"choices": [choice], "usage": {**USAGE, "prompt_tokens_details": {"cached_tokens": 400}}})


class MockEndpoint(ThreadingHTTPServer):
    """`answer` takes a request's body, and gives a record or a `Raw` reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host, self.requests, self.headers = f"127.0.0.1:{self.server_port}", [], []
        self.address = f"http://{self.host}/v1"
        self.answer = lambda request: {"durable_change": True, "captions": ["a house is built", "trees are cut"]}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients time out, and are killed."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})

        reply = self.server.answer(request)
        status, body, headers = reply if isinstance(reply, Raw) else completion(json.dumps(reply))
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *parts):
        pass
