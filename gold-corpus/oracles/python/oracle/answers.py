"""The rows of answers.tsv."""

import ast
import re
import tokenize
from collections.abc import Iterable, Iterator
from pathlib import Path

from .project import Project
from .pyright import Definition, Pyright
from .source import Kind, Name, Source


class Answers:
    def __init__(self, project: Project, pyright: Pyright) -> None:
        self._project = project
        self._pyright = pyright
        self._sources: dict[Path, Source] = {}

    def of_file(self, path: Path) -> list[str]:
        self._pyright.open(path, self._source(path).text)
        imported = {file for file in self._imports(path) if self._project.contains(file)} - {path}
        rows = [
            ("file", self._project.relative(path)),
            *sorted(self._calls(path)),
            *sorted(set(self._bases(path))),
            *sorted(("import", self._project.relative(file)) for file in imported),
        ]
        return ["\t".join(map(str, row)) for row in rows]

    def _calls(self, path: Path) -> Iterator[tuple[str, int, int, str, int, str]]:
        source = self._source(path)
        for node, function in source.nodes:
            if isinstance(node, ast.Call) and (name := source.last_name(node.func)):
                caller = source.declared_name(function).line if function else 0
                target = self._target(path, name, isinstance(node.func, ast.Attribute))
                yield "call", name.line, name.column, name.text, caller, target

    def _target(self, path: Path, name: Name, is_member: bool) -> str:
        found = [d for d in self._pyright.definitions(path, name.position) if not d.is_module]
        own = [d for d in found if self._project.contains(d.path)]
        if not found:
            return "unjudged:unresolved"
        kinds = {self._kind(d) for d in own or found}
        if Kind.CLASS in kinds:
            return "unjudged:constructor"
        if not own:
            return "external"
        if Kind.LOCAL in kinds and not is_member:
            return "unjudged:local"
        functions = [d for d in own if self._kind(d) is Kind.FUNCTION]
        return self._places(functions) or "unjudged:value"

    def _bases(self, path: Path) -> Iterator[tuple[str, int, str, str]]:
        source = self._source(path)
        for node, _ in source.nodes:
            if not isinstance(node, ast.ClassDef):
                continue
            for base in node.bases:
                name = source.last_name(base.value if isinstance(base, ast.Subscript) else base)
                found = self._pyright.definitions(path, name.position) if name else []
                own = (d for d in found if self._project.contains(d.path))
                if places := self._places(d for d in own if self._kind(d) is Kind.CLASS):
                    yield "extends", source.declared_name(node).line, node.name, places

    def _imports(self, importer: Path) -> Iterator[Path]:
        # Pyright is silent in code that it finds unreachable, such as a branch for an older
        # Python. So ask in an unsaved sibling file that repeats each import in a scope of its own.
        text = "".join(
            f"def _():\n    {ast.unparse(node)}\n"
            for node, _ in self._source(importer).nodes
            if isinstance(node, ast.Import | ast.ImportFrom)
        )
        path = importer.with_name(f"{importer.name}-imports.py")
        source = self._sources[path] = Source(text)
        self._pyright.open(path, text)
        for node, _ in source.nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    name = source.name_after(alias, _qualifier(alias.name), alias.name)
                    yield from self._modules(path, name)
            elif isinstance(node, ast.ImportFrom):
                yield from self._imports_from(path, node)

    def _imports_from(self, path: Path, node: ast.ImportFrom) -> Iterator[Path]:
        source = self._source(path)
        if node.module:
            prefix = r"from[\s\\.]+" + _qualifier(node.module)
            named = self._modules(path, source.name_after(node, prefix, node.module))
        else:
            named = list(path.parents[node.level - 1].glob("__init__.py"))
        for alias in node.names:
            name = source.name_at(alias.lineno, alias.col_offset, alias.name)
            # A package can also pass on a module that it imported, which is no submodule.
            package = node.module.split(".")[-1] if node.module else path.parts[-1 - node.level]
            modules = self._modules(path, name)
            yield from [m for m in modules if _module_parts(m) == (package, alias.name)] or named

    def _modules(self, path: Path, name: Name) -> list[Path]:
        return [d.path for d in self._pyright.definitions(path, name.position) if d.is_module]

    def _places(self, definitions: Iterable[Definition]) -> str:
        places = {(self._project.relative(d.path), d.start.line) for d in definitions}
        return "|".join(f"{path}:{line}" for path, line in sorted(places))

    def _kind(self, definition: Definition) -> Kind:
        try:
            return self._source(definition.path).kind_at(definition.start)
        except SyntaxError:
            # Pyright reads newer and more broken code than `ast` does.
            return Kind.VALUE

    def _source(self, path: Path) -> Source:
        if path not in self._sources:
            with tokenize.open(path) as file:
                self._sources[path] = Source(file.read())
        return self._sources[path]


def _qualifier(dotted: str) -> str:
    """A pattern for the `a.b.` of `a.b.c`."""
    return "".join(rf"{re.escape(part)}[\s\\]*\.[\s\\]*" for part in dotted.split(".")[:-1])


def _module_parts(path: Path) -> tuple[str, ...]:
    """The names of a module's package and of the module itself."""
    module = path.parent if path.stem == "__init__" else path.with_suffix("")
    return module.parts[-2:]
