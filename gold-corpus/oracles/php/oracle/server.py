"""As much of a language-server client as asking for definitions takes."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote, urlparse

from .source import Name, Source

LOAD_STATUS = "devsense/loadStatus"
# What the server infers depends on the order in which it analyses methods.
ONE_THREAD = {"DOTNET_PROCESSOR_COUNT": "1"}
SETTINGS = {
    "clientFeatures": [LOAD_STATUS],
    "php.cache.enableOnlineCache": False,
    "php.problems.scope": "none",
    "php.stubs": ["all"],
    "php.version": "8.2",
    "phpTools.heartBeatInterval": 50,
}


class Definition(NamedTuple):
    path: Path
    line: int


class Server:
    def __init__(self, program: Path, workspace: Path, home: Path) -> None:
        self._workspace = workspace
        self._last_id = 0
        # The server documents no switch for telemetry, so it gets no network. An empty home keeps
        # the caches of earlier runs from changing the answers.
        self._process = subprocess.Popen(
            ["unshare", "--map-root-user", "--net", program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": os.defpath, "HOME": str(home), "TMPDIR": str(home), **ONE_THREAD},
        )

    def __enter__(self) -> Self:
        root = self._workspace.as_uri()
        self._request(
            "initialize", {"rootUri": root, "capabilities": {}, "initializationOptions": SETTINGS}
        )
        self._send({"method": "initialized", "params": {}})
        while not _is_loaded(self._receive()):
            pass
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def open(self, source: Source) -> None:
        text = source.content.decode(errors="replace")
        document = {"uri": source.path.as_uri(), "languageId": "php", "version": 1, "text": text}
        self._send({"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def definitions(self, source: Source, name: Name) -> list[Definition]:
        position = {"line": name.line - 1, "character": name.utf16_offset}
        params = {"textDocument": {"uri": source.path.as_uri()}, "position": position}
        locations: list[Any] = self._request("textDocument/definition", params) or []
        return [_definition(location) for location in locations]

    def _request(self, method: str, params: object) -> Any:  # noqa: ANN401
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        while "method" in (message := self._receive()):
            pass
        if "error" in message:
            raise RuntimeError(f"the server failed on {method} {params}: {message['error']}")
        return message.get("result")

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
            raise RuntimeError("the server stopped before it answered")
        message = json.loads(self._process.stdout.read(length))
        if "method" in message and "id" in message:
            self._send({"id": message["id"], "result": None})
        return message


def _is_loaded(message: dict[str, Any]) -> bool:
    if message.get("method") != LOAD_STATUS:
        return False
    status = message["params"]
    busy = any(status[key] for key in ("isLoadPending", "pendingParse", "pendingAnalysis"))
    return status["totalFiles"] > 0 and not busy


def _definition(location: dict[str, Any]) -> Definition:
    path = Path(unquote(urlparse(str(location["uri"])).path))
    return Definition(path, location["range"]["start"]["line"] + 1)
