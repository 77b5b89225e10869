"""Watches which of the project's functions are entered, and from which instruction."""

import inspect
import sys
from sys import monitoring
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Self

# Code objects of different files can be equal, so they are known by their `id`.
type CodeId = int
# An instruction: its code and its offset there.
type Site = tuple[CodeId, int]

TOOL = monitoring.PROFILER_ID
MAX_WRAPPERS = 10
STARTS_LATER = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# These stand between an expression and the property or constructor that it names.
FORWARDERS = {
    "__call__",
    "__delete__",
    "__get__",
    "__getattr__",
    "__getattribute__",
    "__set__",
    "__setattr__",
}


class Monitor:
    def __init__(self, files: set[str]) -> None:
        self.files = files
        self.codes: dict[CodeId, CodeType] = {}
        self.started: set[CodeId] = set()
        self.calls: set[tuple[Site, CodeId]] = set()
        self.classes_called: set[tuple[Site, str]] = set()
        # Collects what is entered, while a test or a shared fixture runs.
        self.entered: set[CodeId] | None = None

    def __enter__(self) -> Self:
        monitoring.use_tool_id(TOOL, "recorder")
        monitoring.register_callback(TOOL, monitoring.events.PY_START, self.on_start)
        monitoring.register_callback(TOOL, monitoring.events.CALL, self.on_call)
        monitoring.set_events(TOOL, monitoring.events.PY_START)
        return self

    def __exit__(self, *_: object) -> None:
        monitoring.set_events(TOOL, 0)
        monitoring.register_callback(TOOL, monitoring.events.CALL, None)

    def on_start(self, code: CodeType, _offset: int) -> object:
        key = id(code)
        if key not in self.started:
            if code.co_filename not in self.files:
                return monitoring.DISABLE
            self.started.add(key)
            self.codes[key] = code
            monitoring.set_local_events(TOOL, code, monitoring.events.CALL)
        caller = sys._getframe(1).f_back  # pyright: ignore[reportPrivateUsage]
        entered = self.entered
        if entered is not None and key not in entered and not is_importing(caller):
            entered.add(key)
        # A generator starts where it is first resumed, so only `on_call` knows who called it.
        while caller is not None and not code.co_flags & STARTS_LATER:
            if id(caller.f_code) in self.started:
                self.calls.add(((id(caller.f_code), caller.f_lasti), key))
            caller = caller.f_back if caller.f_code.co_name in FORWARDERS else None
        return None

    def on_call(self, code: CodeType, offset: int, callee: object, _first: object) -> None:
        # `isinstance` would run a proxy's `__class__`, and so change what the tests do.
        if issubclass(type(callee), type):
            self.classes_called.add(((id(code), offset), getattr(callee, "__name__", "")))
            return
        if type(callee) is MethodType:
            callee = callee.__func__
        for _ in range(MAX_WRAPPERS):
            if type(callee) is FunctionType:
                target = callee.__code__
                if target.co_filename in self.files:
                    self.codes[id(target)] = target
                    self.calls.add(((id(code), offset), id(target)))
            elif type(callee).__module__ != "functools":
                return
            callee = getattr(callee, "__wrapped__", None)


def is_importing(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    return frame is not None
