"""Usage: oracle TOOLS_FOLDER ROOT [PROJECT_TOML]"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from .answers import Answers
from .server import Server
from .source import Source, parse

MAX_ROUNDS = 8


def unpack_dependencies(manifest: Path, folder: Path) -> None:
    pins: list[str] = tomllib.loads(manifest.read_text()).get("oracle", {}).get("dependencies", [])
    if pins:
        folder.mkdir()
        subprocess.run(["apt-get", "download", "-qq", *pins], cwd=folder, stdout=2, check=True)
        for archive in sorted(folder.glob("*.deb")):
            subprocess.run(["dpkg-deb", "-x", archive, folder], check=True)


def settled_rows(answers: Answers, sources: list[Source]) -> list[str]:
    """Asks until nothing changes: the server learns untyped properties' types as it is asked."""
    previous: list[str] = []
    for _ in range(MAX_ROUNDS):
        rows = [row for source in sources for row in answers.of_file(source)]
        if rows == previous:
            return rows
        previous = rows
    sys.exit(f"error: the answers still change after {MAX_ROUNDS} rounds")


def main(tools: Path, original: Path, manifest: Path | None = None) -> None:
    package = tools / "node_modules/devsense-php-ls-linux-x64"
    version = json.loads((package / "package.json").read_text())["version"]
    lines = [f"# oracle: devsense-php-ls {version}"]
    with tempfile.TemporaryDirectory(prefix="kg-oracle-") as scratch:
        workspace, home = Path(scratch).resolve() / "workspace", Path(scratch) / "home"
        home.mkdir()
        root = shutil.copytree(original, workspace / "project")
        if manifest:
            unpack_dependencies(manifest, workspace / "dependencies")
        autoloader = tools / "parser/usr/share/php/PhpParser/autoload.php"
        sources = parse(autoloader, sorted(root.rglob("*.php"), key=str))
        if not sources:
            sys.exit(f"error: no PHP file in {original} parses")
        with Server(package / "dist/devsense.php.ls", workspace, home) as server:
            for source in sources:
                server.open(source)
            lines += settled_rows(Answers(root, sources, server), sources)
    sys.stdout.buffer.write(("\n".join(lines) + "\n").encode())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
