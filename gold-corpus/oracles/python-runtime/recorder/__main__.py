"""Runs the suite in the current folder: python -m recorder PROJECT_TOML ANSWERS."""

import ipaddress
import os
import sys
import tomllib
from pathlib import Path
from typing import Any

import pytest

from .answers import rows
from .monitor import Monitor
from .plugin import Plugin


def main() -> int:
    recipe, answers = (Path(argument).resolve() for argument in sys.argv[1:])
    suite = tomllib.loads(recipe.read_text()).get("suite", {})
    os.environ.update(suite.get("environment", {}))
    root = Path.cwd()
    # The copy holds only the project's files until the tests write more.
    files = {str(path) for path in root.rglob("*.py")}
    sys.addaudithook(refuse_other_hosts)

    monitor = Monitor(files)
    plugin = Plugin(monitor)
    # Rewritten assertions lose the positions of their calls.
    arguments = ["-q", "--assert=plain", "--tb=line", *suite.get("arguments", [])]
    with monitor:
        status = pytest.main(arguments, plugins=[plugin])
    answers.write_text("".join(f"{row}\n" for row in rows(root, monitor, plugin.entered())))
    is_complete = status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
    if not is_complete or len(plugin.failed) > suite.get("failures", 0):
        print("too much of the suite failed; correct its pins, or `failures`", file=sys.stderr)
        return 1
    return 0


def refuse_other_hosts(event: str, arguments: tuple[Any, ...]) -> None:
    match event, arguments:
        case "socket.connect" | "socket.sendto", (_, (str(host), *_)):
            pass
        case "socket.getaddrinfo" | "socket.gethostbyname", (str() | bytes() as host, *_):
            pass
        case _:
            return
    name = os.fsdecode(host)
    try:
        is_loopback = ipaddress.ip_address(name).is_loopback
    except ValueError:
        is_loopback = name == "localhost"
    if not is_loopback:
        raise OSError(f"a recorded suite may reach only loopback, not {name}")


sys.exit(main())
