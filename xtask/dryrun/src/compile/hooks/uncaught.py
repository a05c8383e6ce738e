"""Makes an exception that nothing catches end Python with the status that mod.rs names."""

from __future__ import annotations

import os
import sys
from types import TracebackType


def leave(
    kind: type[BaseException], error: BaseException, frames: TracebackType | None
) -> None:
    sys.__excepthook__(kind, error, frames)
    sys.stderr.flush()
    os._exit(70)


sys.excepthook = leave
