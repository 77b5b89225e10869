"""A scratch copy of a project, and an environment that holds only its pinned dependencies."""

import json
import shutil
import subprocess
import sys
import tomllib
import venv
from dataclasses import dataclass
from pathlib import Path

PYTHON_VERSION = "3.11"


@dataclass(frozen=True)
class Project:
    root: Path
    interpreter: Path
    files: list[Path]

    def contains(self, path: Path) -> bool:
        return path.is_relative_to(self.root)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def prepare(original: Path, manifest: Path | None, scratch: Path) -> Project:
    root = scratch / "project"
    shutil.copytree(original, root, ignore=shutil.ignore_patterns(".*", "node_modules"))
    # This file outranks the project's own settings. Pyright tries these roots before any
    # installed package or third-party stub, so the project never resolves to a copy of itself.
    config = {"extraPaths": ["src"], "pythonVersion": PYTHON_VERSION, "pythonPlatform": "All"}
    (root / "pyrightconfig.json").write_text(json.dumps(config))

    venv.create(scratch / "environment", symlinks=True)
    interpreter = scratch / "environment/bin/python"
    settings = tomllib.loads(manifest.read_text()) if manifest else {}
    if dependencies := settings.get("oracle", {}).get("dependencies"):
        pip = [sys.executable, "-m", "pip", "--python", str(interpreter), "install", "--quiet"]
        flags = ["--no-deps", "--no-compile", "--only-binary=:all:"]
        subprocess.run([*pip, *flags, "--", *dependencies], check=True, stdout=sys.stderr)

    files = [path for path in root.rglob("*") if path.suffix in (".py", ".pyi") and path.is_file()]
    return Project(root, interpreter, sorted(files, key=str))
