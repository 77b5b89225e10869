"""Usage: oracle PYRIGHT_FOLDER ROOT [PROJECT_TOML]"""

import json
import sys
import tempfile
from pathlib import Path

from .answers import Answers
from .project import prepare
from .pyright import Pyright


def main(pyright: Path, original: Path, manifest: Path | None = None) -> None:
    version = json.loads((pyright / "package.json").read_text())["version"]
    lines = [f"# oracle: pyright {version}"]
    with tempfile.TemporaryDirectory(prefix="kg-oracle-") as scratch:
        project = prepare(original, manifest, Path(scratch).resolve())
        with Pyright(pyright, project) as server:
            answers = Answers(project, server)
            for path in project.files:
                try:
                    lines += answers.of_file(path)
                except SyntaxError as error:
                    print(f"skipped {project.relative(path)}: {error}", file=sys.stderr)
    sys.stdout.buffer.write(("\n".join(lines) + "\n").encode())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
