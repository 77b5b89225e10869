"""Stands in for GitHub on loopback, and prints its port.

It serves releases from the current folder, and keeps the comments of pull request 7 in
comments.json there. The token `app` is like a workflow's, `fork` is read-only, and `person`
belongs to a user.
"""

import json
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from typing import TypedDict
from urllib.parse import parse_qs, urlsplit

ISSUES = "/api/repos/acme/shop/issues"
COMMENTS = Path("comments.json")
BOT = "github-actions[bot]"
LOGINS = {"Bearer app": BOT, "Bearer fork": BOT, "Bearer person": "ada"}
MAX_BODY = 65536
FORBIDDEN = {"message": "Resource not accessible by integration"}


class Comment(TypedDict):
    id: int
    user: dict[str, str]
    body: str


class GitHub(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path.startswith("/api/"):
            self.answer()
        elif self.path.startswith("/acme/kg/releases/"):
            # GitHub redirects each download to its storage.
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/acme/kg"))
            self.end_headers()
        else:
            super().do_GET()

    def do_POST(self) -> None:
        self.answer()

    def do_PATCH(self) -> None:
        self.answer()

    def answer(self) -> None:
        status, reply = self.api(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def api(self, request: bytes) -> tuple[int, object]:
        url, token = urlsplit(self.path), self.headers.get("Authorization", "")
        comments: list[Comment] = json.loads(COMMENTS.read_bytes())
        if token not in LOGINS:
            return 401, {"message": "Bad credentials"}
        login, route = LOGINS[token], (self.command, url.path)
        if route == ("GET", "/api/user"):
            return (403, FORBIDDEN) if login == BOT else (200, {"login": login})
        if route == ("GET", f"{ISSUES}/7/comments"):
            query = {key: int(values[0]) for key, values in parse_qs(url.query).items()}
            size = min(query.get("per_page", 30), 100)
            return 200, comments[(query.get("page", 1) - 1) * size :][:size]
        if token == "Bearer fork":
            return 403, FORBIDDEN
        if route == ("POST", f"{ISSUES}/7/comments"):
            comments.append({"id": len(comments) + 1, "user": {"login": login}, "body": ""})
            status, found = 201, comments[-1:]
        else:
            status = 200
            found = [it for it in comments if route == ("PATCH", f"{ISSUES}/comments/{it['id']}")]
        if not found:
            return 404, {"message": "Not Found"}
        found[0]["body"] = json.loads(request)["body"]
        if len(found[0]["body"]) > MAX_BODY:
            return 422, {"message": "Validation Failed"}
        COMMENTS.write_text(json.dumps(comments))
        return status, found[0]


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), GitHub)
    print(server.server_port, flush=True)
    server.serve_forever()
