"""As much of a language-server client as questioning clangd takes."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlparse

from .project import Project
from .source import Position

Json = dict[str, Any]

# No index: its answers depend on how far it has got. The user's own settings are ignored.
OPTIONS = [
    "--background-index=false",
    "--clang-tidy=false",
    "--enable-config=false",
    "--log=error",
    "--offset-encoding=utf-8",
    "--pch-storage=memory",
]


class Place(NamedTuple):
    path: Path
    line: int


class Symbol(NamedTuple):
    usr: str
    declaration: Place | None
    definition: Place | None


class Token(NamedTuple):
    kind: str
    is_local: bool


class Clangd:
    """Has one file open at a time, and answers about that file."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._last_id = 0
        self._document: Json = {}
        self._process = subprocess.Popen(
            ["clangd-19", *OPTIONS, f"--compile-commands-dir={project.scratch}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self) -> Self:
        commands = {
            str(path): {"workingDirectory": str(self._project.root), "compilationCommand": command}
            for path, command in self._project.commands.items()
        }
        options = {"compilationDatabaseChanges": commands}
        reply = self._request("initialize", {"capabilities": {}, "initializationOptions": options})
        self.version: str = re.findall(r"\d+\.\d+\.\d+", reply["serverInfo"]["version"])[0]
        self._legend: Json = reply["capabilities"]["semanticTokensProvider"]["legend"]
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def open(self, path: Path, text: str) -> list[str]:
        """Returns the file's errors."""
        if self._document:
            self._notify("didClose", self._document)
        self._document = {"uri": path.as_uri()}
        self._notify("didOpen", {**self._document, "languageId": "cpp", "version": 1, "text": text})
        while True:
            params = self._receive().get("params", {})
            if "diagnostics" in params and _path(params["uri"]) == path.resolve():
                return [
                    f"line {e['range']['start']['line'] + 1}: {e['message'].splitlines()[0]}"
                    for e in params["diagnostics"]
                    if e["severity"] == 1
                ]

    def tree(self) -> Json:
        return self._ask("ast") or {}

    def includes(self) -> set[Path]:
        return {_path(link["target"]) for link in self._ask("documentLink")}

    def tokens(self) -> dict[Position, Token]:
        data: list[int] = self._ask("semanticTokens/full")["data"]
        local = 1 << self._legend["tokenModifiers"].index("functionScope")
        tokens: dict[Position, Token] = {}
        line, byte = 1, 0
        for index in range(0, len(data), 5):
            down, right, _, kind, modifiers = data[index : index + 5]
            line, byte = line + down, right if down else byte + right
            token = Token(self._legend["tokenTypes"][kind], bool(modifiers & local))
            tokens[Position(line, byte)] = token
        return tokens

    def symbols(self, at: Position) -> list[Symbol]:
        found = self._ask("symbolInfo", position={"line": at.line - 1, "character": at.byte})
        return [
            Symbol(s["usr"], _place(s.get("declarationRange")), _place(s.get("definitionRange")))
            for s in found
            if s.get("usr")
        ]

    def _ask(self, method: str, **params: object) -> Any:  # noqa: ANN401
        return self._request(f"textDocument/{method}", {"textDocument": self._document, **params})

    def _notify(self, method: str, document: Json) -> None:
        self._send({"method": f"textDocument/{method}", "params": {"textDocument": document}})

    def _request(self, method: str, params: Json) -> Any:  # noqa: ANN401
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        while "method" in (message := self._receive()):
            pass
        if "error" in message:
            raise RuntimeError(f"clangd failed on {method} {params}: {message['error']}")
        return message["result"]

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()

    def _receive(self) -> Json:
        assert self._process.stdout
        length = 0
        while header := self._process.stdout.readline().strip():
            if header.startswith(b"Content-Length:"):
                length = int(header.split(b":")[1])
        if not length:
            raise RuntimeError("clangd stopped before it answered")
        return json.loads(self._process.stdout.read(length))


def _path(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path)).resolve()


def _place(location: Json | None) -> Place | None:
    if location is None:
        return None
    return Place(_path(location["uri"]), location["range"]["start"]["line"] + 1)
