"""The rows of answers.tsv. Files are joined by USR, clang's name for a symbol in any file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from .clangd import Place, Symbol
from .project import Project
from .unit import Call, Unit

UNRESOLVED = "unjudged:unresolved"
BUILTINS = ("__builtin_", "__sync_", "__atomic_")


class Answers:
    def __init__(self, project: Project, units: list[Unit]) -> None:
        self._project = project
        self._classes = {place for unit in units for place in unit.classes}
        self._declarations: defaultdict[str, set[Place]] = defaultdict(set)
        self._definitions: defaultdict[str, set[Place]] = defaultdict(set)
        for unit in units:
            for symbol, place in unit.functions:
                self._declarations[symbol.usr].add(place)
                if symbol.definition:
                    self._definitions[symbol.usr].add(symbol.definition)

    def of_unit(self, unit: Unit) -> list[str]:
        included = {path for path in unit.includes if self._project.contains(path)} - {unit.path}
        rows = [
            ("file", self._project.relative(unit.path)),
            *sorted(self._calls(unit)),
            *sorted(set(self._bases(unit))),
            *sorted(("import", self._project.relative(path)) for path in included),
        ]
        return ["\t".join(map(str, row)) for row in rows]

    def _calls(self, unit: Unit) -> Iterator[tuple[str, int, int, str, int, str]]:
        # A macro may expand its argument more than once, and to different ends.
        sites: defaultdict[tuple[int, int, str], set[tuple[int, str]]] = defaultdict(set)
        for call in unit.calls:
            sites[call.line, call.column, call.name].add((call.caller, self._target(call)))
        for site, answers in sites.items():
            caller, target = min(answers)
            agree = all(other == target for _, other in answers)
            yield "call", *site, caller, target if agree else UNRESOLVED

    def _target(self, call: Call) -> str:
        if isinstance(call.callees, str):
            return f"unjudged:{call.callees}"
        # Clang declares a builtin where it is first used.
        if call.name.startswith(BUILTINS):
            return "external"
        targets = {self._places(self._homes(symbol)) or "external" for symbol in call.callees}
        return targets.pop() if len(targets) == 1 else UNRESOLVED

    def _homes(self, function: Symbol) -> set[Place]:
        if function.definition:
            return {function.definition}
        if definitions := self._definitions[function.usr]:
            return definitions
        # A project may repeat the prototype of a library's function.
        if function.declaration and self._project.contains(function.declaration.path):
            return self._declarations[function.usr] or {function.declaration}
        return set()

    def _bases(self, unit: Unit) -> Iterator[tuple[str, int, str, str]]:
        for base in unit.bases:
            # The others are aliases on the way to the class.
            classes = (s.definition for s in base.symbols if s.definition in self._classes)
            if places := self._places(place for place in classes if place):
                yield "extends", base.line, base.subtype, places

    def _places(self, places: Iterable[Place]) -> str:
        own = sorted({place for place in places if self._project.contains(place.path)})
        return "|".join(f"{self._project.relative(path)}:{line}" for path, line in own)
