"""A project's files, and the command that compiles each."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

CPP_SUFFIXES = {".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"}
SUFFIXES = CPP_SUFFIXES | {".c", ".h"}


@dataclass(frozen=True)
class Project:
    root: Path
    scratch: Path
    commands: dict[Path, list[str]]

    def contains(self, path: Path) -> bool:
        return path.is_relative_to(self.root)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def prepare(root: Path, manifest: Path | None, scratch: Path) -> Project:
    settings = tomllib.loads(manifest.read_text() if manifest else "").get("oracle", {})
    for name in settings.get("stubs", []):
        stub: Path = scratch / name
        stub.parent.mkdir(parents=True, exist_ok=True)
        stub.touch()

    files = [path for path in root.rglob("*") if path.suffix in SUFFIXES and path.is_file()]
    has_cpp = any(path.suffix in CPP_SUFFIXES for path in files)
    flags = ["-w", "-I.", f"-I{scratch}", *settings.get("flags", [])]

    def command(path: Path) -> list[str]:
        language = "c++" if has_cpp and path.suffix != ".c" else "c"
        kind = f"{language}-header" if path.suffix.startswith(".h") else language
        own = settings.get("file_flags", {}).get(path.relative_to(root).as_posix(), [])
        return ["clang", "-x", kind, *flags, *own, str(path)]

    return Project(root, scratch, {path: command(path) for path in sorted(files, key=str)})
