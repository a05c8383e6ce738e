"""Loaded into a Python program as `sitecustomize`, to put marks in its output. mod.rs gives their form."""

from __future__ import annotations

import atexit
import io
import os
import sys
from types import CodeType, FrameType, GetSetDescriptorType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_MARKS = 20000
MOST_STEPS = 200_000
# A line's values are noted only in its first runs.
MOST_WITH_VALUES = 100
BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", dict: "{}"}
ONLY_THE_TREE = 0x400
MAY_BE_SUSPENDED = 0x2A0
descriptor, start, end = map(int, os.environ.pop("DRYRUN_TRACE", "1 0 -1").split())
stream = sys.stdout if descriptor == 1 else sys.stderr
write = stream.write
printed = marks = ends_met = 0
position = -1
is_called = False
last_read = returned = ""
has_a_call = os.path.exists(".dryrun-call")
followed = [int(word) for word in os.environ.pop("DRYRUN_FOLLOW", "").split()]
next_count = followed[2] if followed else 0
steps = 0
# For each line: how often it ran, and the values that it gave each variable.
visits: dict[tuple[CodeType, int], list[Any]] = {}
outlines: dict[str, Outline] = {}


def sites() -> str:
    frame: FrameType | None = sys._getframe()
    found: list[str] = []
    while frame and len(found) < 32:
        found.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
        frame = frame.f_back
    return "\x1c".join(found)


def mark(kind: str, where: str) -> str:
    return f"\x1e{kind}\x1d{position}\x1d\x1d{where}\x1f"


def mark_at_once(kind: str, where: str) -> None:
    if not stream.closed:
        write(mark(kind, where))
        stream.flush()


def traced_write(text: str) -> int:
    global printed, marks
    is_marked = text and start <= printed <= end and marks < MOST_MARKS
    write(mark("o", sites()) + text + "\x1ec\x1f" if is_marked else text)
    marks += bool(is_marked)
    printed += len(text.encode("utf-8", "replace"))
    return len(text)


def follow_call(frame: FrameType, event: str, _: object) -> None:
    global returned, printed, is_called
    if frame.f_code.co_filename == "<call>" and not is_called:
        # What was printed while importing has been dropped.
        printed, is_called = 0, True
    caller, code = frame.f_back, frame.f_code
    if code.co_filename != "<string>":
        if event == "return" and caller and caller.f_code.co_filename == "<call>":
            returned = f"{code.co_filename}:{frame.f_lineno}"
    elif (
        code.co_name == "print_value"
        and event in ("call", "return")
        and descriptor == 1
    ):
        mark_at_once("r" if event == "call" else "c", returned)


class Lines(io.RawIOBase):
    """Gives a line at a time, so that what has been taken is what has been used."""

    source = sys.stdin.buffer

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, room: memoryview) -> int:  # type: ignore[override]
        global position, ends_met, last_read
        line = self.source.readline(len(room))
        room[: len(line)] = line
        position = max(position, 0) + len(line)
        if line:
            last_read = sites() if position < 100000 else ""
        elif ends_met < 3:
            ends_met += 1
            mark_at_once("e", sites())
        return len(line)


def brief(value: Any, depth: int = 0) -> str:
    """Only built-in types are asked how they print, so none of the program's code is run."""
    kind = type(value)
    if kind is int and value.bit_length() > 200:
        return "<a huge int>"
    if kind in (int, float, bool, complex, range, type(None)):
        return repr(value)
    if kind in (str, bytes):
        return repr(value[:24]) + "…" * (len(value) > 24)
    if kind not in BRACKETS:
        return f"<{type.__dict__['__name__'].__get__(kind)}>"
    if depth > 2:
        return "…"
    if kind is set and not value:
        return "set()"
    parts = []
    for _, item in zip(range(8), value.items() if kind is dict else value):
        halves = item if kind is dict else [item]
        parts.append(": ".join(brief(half, depth + 1) for half in halves))
    if len(value) > 8:
        parts.append("…")
    comma = "," if kind is tuple and len(value) == 1 else ""
    return BRACKETS[kind][0] + ", ".join(parts) + comma + BRACKETS[kind][1]


def variables(frame: FrameType, also: list[str]) -> dict[str, str]:
    """With the fields of `self` and any globals in `also`, and without functions, classes and modules."""
    named = {name: frame.f_globals[name] for name in also if name in frame.f_globals}
    named.update(frame.f_locals)
    own = named.get("self")
    slots = (vars(kind).get("__dict__") for kind in type(own).__mro__)
    if type(next(filter(None, slots), None)) is GetSetDescriptorType:
        fields = object.__getattribute__(own, "__dict__")
        named.update({f"self.{name}": value for name, value in fields.items()})
    return {
        name: brief(value)
        for name, value in list(named.items())[:200]
        if name[0] not in "_." and not callable(value) and type(value) is not type(sys)
    }


class Outline:
    """A file's statements, each by its first line. The program may have a module called `ast`, so that is not used."""

    def __init__(self, path: str) -> None:
        self.starts: dict[int, int] = {}
        self.assigned: dict[int, list[str]] = {}
        self.ends_of_withs: dict[int, int] = {}
        with open(path, "rb") as file:
            self.add(compile(file.read(), path, "exec", ONLY_THE_TREE, True))

    def add(self, node: Any) -> None:
        kind = type(node).__name__
        if hasattr(node, "lineno"):
            line = node.lineno
            self.starts.update(dict.fromkeys(range(line, node.end_lineno + 1), line))
            # Of several statements on one line, it is not known which ran.
            is_alone = line not in self.assigned
            assigns = is_alone and kind.endswith("Assign")
            targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
            self.assigned[line] = names_in(targets) if assigns else []
            if kind.endswith("With"):
                self.ends_of_withs[line] = node.end_lineno
        for part in ("body", "orelse", "handlers", "finalbody", "cases"):
            for inner in getattr(node, part, ()):
                self.add(inner)


def names_in(targets: list[Any]) -> list[str]:
    names: list[str] = []
    for target in targets:
        if hasattr(target, "attr") and getattr(target.value, "id", "") == "self":
            names.append(f"self.{target.attr}")
        names += [target.id] if hasattr(target, "id") else []
        names += names_in(getattr(target, "elts", []))
    return names


class Follower:
    """Counts the statements of one frame, and notes what each assigned or changed."""

    def __init__(self, path: str) -> None:
        self.outline = outlines.get(path) or outlines.setdefault(path, Outline(path))
        self.line = 0
        self.before: dict[str, str] | None = None

    def __call__(self, frame: FrameType, event: str, value: object) -> Follower:
        line = self.outline.starts.get(frame.f_lineno, frame.f_lineno)
        if event == "line" and line == self.line:
            return self
        is_suspended = event == "return" and frame.f_code.co_flags & MAY_BE_SUSPENDED
        self.leave(frame, has_finished=event != "exception" and not is_suspended)
        closes_a_with = line < self.line <= self.outline.ends_of_withs.get(line, 0)
        if event == "line":
            self.line = line
            if not closes_a_with and followed[0] <= printed <= followed[1]:
                self.enter(frame)
        return self

    def enter(self, frame: FrameType) -> None:
        global steps, next_count
        visit = visits.setdefault((frame.f_code, self.line), [0, {}])
        visit[0] += 1
        if visit[0] <= MOST_WITH_VALUES:
            self.before = variables(frame, [])
        steps += 1
        if steps == next_count:
            next_count *= 4
            mark_visits()
        if steps > MOST_STEPS:
            sys.settrace(None)

    def leave(self, frame: FrameType, has_finished: bool) -> None:
        before, self.before = self.before, None
        if before is None:
            return
        assigned = self.outline.assigned.get(self.line, []) if has_finished else []
        for name, text in variables(frame, assigned).items():
            if name in assigned or before.get(name) != text:
                visits[frame.f_code, self.line][1].setdefault(name, []).append(text)


def follow_frame(frame: FrameType, *_: object) -> Follower | None:
    code = frame.f_code
    is_own = "/program/" in code.co_filename and (is_called or not has_a_call)
    # A comprehension or a lambda is a part of the line that it stands on.
    is_a_part = code.co_name.startswith("<") and code.co_name != "<module>"
    return Follower(code.co_filename) if is_own and not is_a_part else None


def mark_visits() -> None:
    # Lines that were not counted would pass for never having run.
    if steps > MOST_STEPS or stream.closed:
        return
    for code in {code for code, _ in visits} if followed[1] > 1 << 30 else ():
        for *_, line in getattr(code, "co_lines", list)():
            line = outlines[code.co_filename].starts.get(line, line)
            if line and line != code.co_firstlineno:
                visits.setdefault((code, line), [0, {}])
    for (code, line), (times, changes) in visits.items():
        words = []
        for name, texts in changes.items():
            is_whole = times <= MOST_WITH_VALUES
            if len(texts) > 4 or not is_whole:
                texts = [*texts[:2], "…", *(texts[-1:] if is_whole else [])]
            words.append(f"{name} = {' → '.join(texts)}")
        site = f"{code.co_filename}:{line}\x1c{id(code)}"
        write(f"\x1en\x1d{times}\x1d{'; '.join(words)}\x1d{site}\x1f")
    stream.flush()


stream.write = traced_write  # type: ignore[method-assign]
if has_a_call:
    sys.setprofile(follow_call)
if os.environ.pop("DRYRUN_TRACE_INPUT", None):
    sys.stdin = io.TextIOWrapper(
        io.BufferedReader(Lines()), sys.stdin.encoding, sys.stdin.errors, "\n"
    )
    atexit.register(lambda: mark_at_once("z", last_read))
if followed:
    sys.settrace(follow_frame)
    atexit.register(mark_visits)
    atexit.register(sys.settrace, None)
