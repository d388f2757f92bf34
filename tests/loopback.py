"""Importing this makes the process refuse every host but the loopback one."""

import ipaddress
import json
import sys
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlparse

foreign_hosts = []


def _refuse_foreign_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    try:
        is_local = host in (None, "", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = False
    if not is_local:
        foreign_hosts.append(host)
        raise RuntimeError(f"a test tried to reach {host}")


sys.addaudithook(_refuse_foreign_hosts)


class JsonHandler(BaseHTTPRequestHandler):
    """For a stand-in server, whose `reply` gives a status and its content."""

    def _serve(self):
        url = urlparse(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.instance = self.headers.get("Service-CRN")
        try:
            status, content = self.server.reply(self.command, url.path, parse_qs(url.query), body)
        except Exception as error:
            status, content = 400, {"the stand-in broke": repr(error)}
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = _serve

    def log_message(self, *arguments):
        """Silent."""
