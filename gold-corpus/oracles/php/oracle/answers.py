"""Turns sites and definitions into the rows of answers.tsv."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from .server import Definition, Server
from .source import Name, Source, Symbol

FORWARDERS = ("__call", "__callStatic")


class Answers:
    def __init__(self, root: Path, sources: list[Source], server: Server) -> None:
        self._root = root
        self._server = server
        self._symbols: defaultdict[Symbol, list[Definition]] = defaultdict(list)
        self._functions: dict[Definition, str] = {}
        for source in sources:
            for symbol, name in source.symbols:
                self._symbols[symbol].append(Definition(source.path, name.line))
            for name in source.functions:
                self._functions[Definition(source.path, name.line)] = name.text

    def of_file(self, source: Source) -> list[str]:
        rows: list[tuple[object, ...]] = [("file", self._relative(source.path))]
        for name, caller, unjudged in sorted(source.sites):
            target = f"unjudged:{unjudged}" if unjudged else self._callee(source, name)
            rows.append(("call", name.line, name.column, name.text, caller, target))
        for subtype, relation, base in source.bases:
            if places := self._symbols[base]:
                rows.append((relation, subtype.line, subtype.text, self._target(places)))
        imported = {place.path for symbol in source.uses for place in self._symbols[symbol]}
        rows += sorted(("import", self._relative(path)) for path in imported - {source.path})
        return ["\t".join(map(str, row)) for row in rows]

    def _callee(self, source: Source, name: Name) -> str:
        definitions = set(self._server.definitions(source, name))
        if not any(place.path.is_relative_to(self._root) for place in definitions):
            return "external" if definitions else "unjudged:unresolved"
        # The server also lists methods that the callee hides, such as those of a `@mixin`.
        if len(definitions) > 1:
            return "unjudged:ambiguous"
        declared = self._functions.get(next(iter(definitions)))
        if declared is None or (declared in FORWARDERS and declared != name.text):
            return "unjudged:magic"
        return self._target(definitions)

    def _target(self, places: Iterable[Definition]) -> str:
        return "|".join(f"{self._relative(path)}:{line}" for path, line in sorted(places))

    def _relative(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()
