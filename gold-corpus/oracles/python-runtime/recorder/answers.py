"""Writes what was recorded as the rows of answers.tsv."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from .monitor import CodeId, Monitor
from .plugin import Test
from .source import Name, source_of


class Function(NamedTuple):
    path: str
    line: int
    name: str


def rows(root: Path, monitor: Monitor, entered: dict[Test, set[CodeId]]) -> Iterator[str]:
    def relative(path: str | Path) -> str:
        return Path(path).relative_to(root).as_posix()

    tests = sorted(entered)
    files = {path: number for number, path in enumerate(sorted({path for path, _ in tests}))}
    yield from (f"tests\t{relative(path)}" for path in files)
    yield from (f"test\t{files[path]}\t{name}" for path, name in tests)

    functions: dict[CodeId, Function] = {}
    for key in monitor.started:
        code = monitor.codes[key]
        if line := source_of(code.co_filename).line_of(code):
            functions[key] = Function(code.co_filename, line, code.co_name)
    entering = {function: set[int]() for function in functions.values()}
    for number, test in enumerate(tests):
        for key in entered[test] & functions.keys():
            entering[functions[key]].add(number)

    calls = named_calls(monitor, functions)
    for path in sorted({function.path for function in entering} | calls.keys()):
        yield f"file\t{relative(path)}"
        for function in sorted(it for it in entering if it.path == path):
            numbers = entering[function]
            by_file = ranges(files[tests[number][0]] for number in numbers)
            yield f"function\t{function.line}\t{function.name}\t{by_file}\t{ranges(numbers)}"
        for (line, column, name), target in sorted(calls[path]):
            yield f"call\t{line}\t{column}\t{name}\t{relative(target.path)}:{target.line}\tnamed"


def named_calls(
    monitor: Monitor, functions: dict[CodeId, Function]
) -> defaultdict[str, set[tuple[Name, Function]]]:
    calls: defaultdict[str, set[tuple[Name, Function]]] = defaultdict(set)
    for site, key in monitor.calls:
        code, target = monitor.codes[site[0]], functions.get(key)
        name = target and source_of(code.co_filename).name_at(code, site[1])
        if target and name:
            constructs = target.name in ("__init__", "__new__")
            if name.text == target.name or (
                constructs and (site, name.text) in monitor.classes_called
            ):
                calls[code.co_filename].add((name, target))
    return calls


def ranges(numbers: Iterable[int]) -> str:
    """Writes 0, 1, 2, 3 and 7 as `0-3,7`."""
    groups = groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in group] for _, group in groups]
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs) or "-"
