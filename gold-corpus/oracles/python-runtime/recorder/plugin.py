"""Tells the monitor which test is running."""

from collections import defaultdict
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

import pytest

from .monitor import CodeId, Monitor

# A test's file, and its name without parameters.
type Test = tuple[Path, str]
type Wrapper[T] = Generator[None, T, T]


class Plugin:
    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self.by_test: defaultdict[Test, set[CodeId]] = defaultdict(set)
        self.by_fixture: defaultdict[object, set[CodeId]] = defaultdict(set)
        self.fixtures: defaultdict[Test, set[object]] = defaultdict(set)
        self.failed: set[Test] = set()

    def entered(self) -> dict[Test, set[CodeId]]:
        """What each test that ran entered. A shared fixture counts for every test that gets it."""
        return {
            test: self.by_test[test].union(*(self.by_fixture[it] for it in fixtures))
            for test, fixtures in self.fixtures.items()
        }

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper[object]:
        with self.collecting(self.by_test[test_of(item)]):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Wrapper[object]:
        if fixturedef.scope == "function":
            return (yield)
        with self.collecting(self.by_fixture[fixturedef]):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Wrapper[pytest.TestReport]:
        report = yield
        if report.failed:
            self.failed.add(test_of(item))
        if report.when == "call" and not report.skipped:
            # Only this private table also has the fixtures that the test asked for while it ran.
            active = getattr(getattr(item, "_request", None), "_fixture_defs", {})
            self.fixtures[test_of(item)].update(active.values())
        return report

    @contextmanager
    def collecting(self, entered: set[CodeId]) -> Generator[None]:
        outer, self.monitor.entered = self.monitor.entered, entered
        try:
            yield
        finally:
            self.monitor.entered = outer


def test_of(item: pytest.Item) -> Test:
    return item.path, item.nodeid.partition("::")[2].partition("[")[0]
