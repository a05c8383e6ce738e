"""Loaded into a Python program as `sitecustomize`, to put marks in its output. mod.rs gives their form."""

import atexit
import io
import os
import sys
from types import FrameType

MOST_MARKS = 20000
descriptor, start, end = map(int, os.environ.pop("DRYRUN_TRACE", "1 0 -1").split())
stream = sys.stdout if descriptor == 1 else sys.stderr
write = stream.write
printed = marks = ends_met = 0
position = -1
is_called = False
last_read = returned = ""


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
    elif code.co_name == "print_value" and event in ("call", "return") and descriptor == 1:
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


stream.write = traced_write  # type: ignore[method-assign]
if os.path.exists(".dryrun-call"):
    sys.setprofile(follow_call)
if os.environ.pop("DRYRUN_TRACE_INPUT", None):
    sys.stdin = io.TextIOWrapper(
        io.BufferedReader(Lines()), sys.stdin.encoding, sys.stdin.errors, "\n"
    )
    atexit.register(lambda: mark_at_once("z", last_read))
