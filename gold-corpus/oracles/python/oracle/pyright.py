"""As much of a language-server client as asking pyright for definitions takes."""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlparse

from .project import Project
from .source import Position


class Definition(NamedTuple):
    path: Path
    start: Position
    is_module: bool


class Pyright:
    def __init__(self, package: Path, project: Project) -> None:
        self._project = project
        self._last_id = 0
        self._process = subprocess.Popen(
            ["node", "--max-old-space-size=4096", package / "langserver.index.js", "--stdio"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self) -> Self:
        folder = {"uri": self._project.root.as_uri(), "name": "project"}
        capabilities = {
            "workspace": {"configuration": True},
            # Diagnostics that must be pulled are never computed. A background check would infer
            # types in an order that depends on timing, and the answers would vary with it.
            "textDocument": {"diagnostic": {"dynamicRegistration": True}},
        }
        self._request("initialize", {"workspaceFolders": [folder], "capabilities": capabilities})
        self._send({"method": "initialized", "params": {}})
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def open(self, path: Path, text: str) -> None:
        document = {"uri": path.as_uri(), "languageId": "python", "version": 1, "text": text}
        self._send({"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def definitions(self, path: Path, at: Position) -> list[Definition]:
        position = {"line": at.line - 1, "character": at.utf16_offset}
        params = {"textDocument": {"uri": path.as_uri()}, "position": position}
        locations: list[Any] = self._request("textDocument/definition", params) or []
        return [_definition(location) for location in locations]

    def _request(self, method: str, params: object) -> Any:  # noqa: ANN401
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        while True:
            message = self._receive()
            if "method" not in message:
                if "error" in message:
                    raise RuntimeError(f"pyright failed on {method} {params}: {message['error']}")
                return message["result"]
            if "id" in message:
                self._send({"id": message["id"], "result": self._reply(message)})

    def _reply(self, request: dict[str, Any]) -> object:
        if request["method"] != "workspace/configuration":
            return None
        sections = {"python": {"pythonPath": str(self._project.interpreter)}}
        return [sections.get(item.get("section")) for item in request["params"]["items"]]

    def _send(self, message: dict[str, object]) -> None:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        assert self._process.stdout
        length = 0
        while header := self._process.stdout.readline().strip():
            if header.startswith(b"Content-Length:"):
                length = int(header.split(b":")[1])
        if not length:
            raise RuntimeError("pyright stopped before it answered")
        return json.loads(self._process.stdout.read(length))


def _definition(location: dict[str, Any]) -> Definition:
    start, end = location["range"]["start"], location["range"]["end"]
    path = Path(unquote(urlparse(str(location["uri"])).path))
    return Definition(path, Position(start["line"] + 1, start["character"]), start == end)
