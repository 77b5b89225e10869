"""Usage: oracle ROOT [PROJECT_TOML]"""

import sys
import tempfile
from pathlib import Path

from .answers import Answers
from .clangd import Clangd
from .project import prepare
from .unit import Unit


def main(root: Path, manifest: Path | None = None) -> None:
    # A long chain of `else if` or `<<` is a deep tree.
    sys.setrecursionlimit(10_000)
    with tempfile.TemporaryDirectory(prefix="kg-oracle-") as scratch:
        project = prepare(root.resolve(), manifest, Path(scratch))
        with Clangd(project) as server:
            units = [Unit(server, path) for path in project.commands]
    lines = [f"# oracle: clangd {server.version}"]
    answers = Answers(project, units)
    for unit in units:
        if unit.errors:
            print(f"skipped {project.relative(unit.path)}: {unit.errors[0]}", file=sys.stderr)
        else:
            lines += answers.of_unit(unit)
    sys.stdout.buffer.write(("\n".join(lines) + "\n").encode())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
