"""Imports a program, and prints the value of one call. mod.rs says how it reports.

The program must behave as when a plain script imports it. So until its value is in hand, nothing is
imported here that Python has not loaded by itself, and no name is added to the program's.
"""

from __future__ import annotations

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType, TracebackType
    from typing import Any, NoReturn

OF_JSON = {"true": True, "false": False, "null": None}
MOST_ITEMS = 1_000_000
# How Python prints an object that has no `repr` of its own.
AN_ADDRESS = " at 0x"
hidden_parts: list[str] = []


def flush() -> None:
    for stream in sys.stdout, sys.__stdout__, sys.stderr:
        try:
            stream.flush()  # type: ignore[union-attr]
        except (AttributeError, ValueError):
            pass  # The program has closed or replaced it.


def write(descriptor: int, text: str) -> None:
    flush()
    with open(descriptor, "wb", closefd=False) as stream:
        stream.write(text.encode("utf-8", "backslashreplace"))


def print_value(text: str) -> None:
    write(1, text + "\n")


def report(kind: str, details: str, status: int = 1) -> NoReturn:
    write(2, f"\x1edryrun {kind}\x1f{details}")
    sys.exit(status)


class Scope(dict):  # type: ignore[type-arg]
    """The call's own names, and behind them the program's."""

    def __init__(self, program: ModuleType) -> None:
        self.program = vars(program)
        self.has_used_program = False

    def __missing__(self, name: str) -> object:
        if name in OF_JSON:
            return OF_JSON[name]
        value = self.program[name]
        # A variable such as `list` or `sum` must not hide the built-in function.
        if hasattr(builtins, name) and not callable(value):
            raise KeyError(name)
        self.has_used_program = True
        return value

    def report_missing(self, name: str) -> NoReturn:
        own = self.program["__name__"]
        functions = (
            key
            for key, value in self.program.items()
            if callable(value) and getattr(value, "__module__", "") == own
        )
        report("missing", " ".join([name, *functions]))

    def check_use(self, names: list[str]) -> None:
        """A built-in such as `sum` must not stand in for the function that was to be written."""
        if not self.has_used_program and self.program["__name__"] not in names:
            self.report_missing(next((n for n in names if n not in self), names[0]))


def parsed(text: bytes) -> list[CodeType]:
    """Any statements, and the expression that ends them."""
    import _ast

    tree: Any = compile(text, "<call>", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    last = tree.body.pop() if tree.body else None
    if not isinstance(last, _ast.Expr):
        report("invalid", "it must end with an expression")
    parts = (tree, "exec"), (_ast.Expression(last.value), "eval")
    return [compile(part, "<call>", mode, dont_inherit=True) for part, mode in parts]


def names_in(code: CodeType) -> list[str]:
    inner = [one for one in code.co_consts if isinstance(one, type(code))]
    return [*code.co_names, *(name for one in inner for name in names_in(one))]


def imported(path: str, package: str) -> ModuleType:
    """What it prints meanwhile is no part of any call."""
    kept, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        stem = os.path.splitext(os.path.basename(path))[0]
        if package:
            return __import__(f"{package}.{stem}", fromlist=["*"])
        module = type(sys)("program" if stem == "__main__" else stem)
        module.__file__ = path
        sys.modules.setdefault(module.__name__, module)
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        exec(code, vars(module))  # noqa: S102
        return module
    finally:
        flush()
        os.dup2(kept, 1)


def places(frames: TracebackType | None) -> list[tuple[str, int, str]]:
    """The file, line and function of each frame that is not the driver's."""
    found = []
    while frames:
        code = frames.tb_frame.f_code
        if code.co_filename != "<string>":
            found.append((code.co_filename, frames.tb_lineno, code.co_name))
        frames = frames.tb_next
    return found


def report_raised(kind: str, error: Exception) -> NoReturn:
    every = places(error.__traceback__)
    in_files = [place for place in every if not place[0].startswith("<")]
    lines = "Traceback (most recent call last):\n"
    for name, line, function in (in_files or every)[-8:]:
        lines += f'  File "{name}", line {line}, in {function}\n'
        if os.path.isfile(name):
            with open(name, encoding="utf-8", errors="replace") as file:
                lines += f"    {''.join(file.readlines()[line - 1 : line]).strip()}\n"
    words = f"{type(error).__name__}: {error}".removesuffix(": ") + "\n"
    write(2, words)
    report(kind, lines + words)


def plain(value: Any, around: frozenset[int] = frozenset()) -> Any:
    """With a list in place of each iterator."""
    kind = type(value)
    if kind in (int, float, str, bool, bytes) or id(value) in around:
        return value
    if kind in (list, tuple, dict):
        around, items = around | {id(value)}, value.values() if kind is dict else value
        new = [plain(item, around) for item in items]
        if all(one is old for one, old in zip(new, items)):
            return value
        return dict(zip(value, new)) if kind is dict else kind(new)
    # Quotes may hold any text, so only the end of an object's own `repr` tells.
    if (
        AN_ADDRESS in (text := repr(value))
        and ">" in text.rpartition(AN_ADDRESS)[2][:20]
    ):
        if hasattr(kind, "__next__"):
            items = [item for _, item in zip(range(MOST_ITEMS + 1), value)]
            if len(items) > MOST_ITEMS:
                report("unprintable", f"it yields over {MOST_ITEMS:,} items")
            return plain(items, around)
        hidden_parts.append(f"a `{kind.__name__}`, which prints as an address")
    return value


def in_full(value: Any) -> str:
    """Its `repr`, with no row or digit left out by the libraries that do that."""
    numpy, pandas, torch = (sys.modules.get(n) for n in ("numpy", "pandas", "torch"))
    if numpy:
        numpy.set_printoptions(threshold=sys.maxsize, floatmode="unique")
    if torch:
        torch.set_printoptions(threshold=sys.maxsize, precision=17)
    if not pandas:
        return repr(value)
    for limit in "max_rows", "max_columns", "max_colwidth", "max_seq_items":
        pandas.set_option(f"display.{limit}", None)
    usual = repr(value)
    pandas.set_option("display.float_format", lambda number: repr(float(number)))
    exact = repr(value)
    # Goldens hold the usual look, so that stays wherever it rounds nothing.
    digits = [[word.rstrip("0") for word in text.split()] for text in (usual, exact)]
    return usual if digits[0] == digits[1] else exact


def as_json(value: Any, own_folder: str) -> str | None:
    """`None` if JSON cannot hold it."""
    sys.path[:] = [folder for folder in sys.path if folder != own_folder]
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__file__", "")).startswith(f"{own_folder}/"):
            del sys.modules[name]
    from json import dumps

    try:
        return dumps(value, ensure_ascii=False, default=lambda array: array.tolist())
    except (AttributeError, TypeError, ValueError):
        return None


def allow_digits(most: int) -> None:
    getattr(sys, "set_int_max_str_digits", lambda _: None)(most)


def main() -> None:
    _, form, call, path, package, *arguments = sys.argv
    sys.argv[:] = [path, *arguments]
    own_folder = os.path.dirname(os.path.realpath(path))
    sys.path[:] = [own_folder, *(folder for folder in sys.path if folder)]
    with open(call, "rb") as file:
        text = file.read()
    os.remove(call)
    usual_digits = getattr(sys, "get_int_max_str_digits", int)()
    allow_digits(0)
    try:
        statements, expression = parsed(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        report("invalid", f"Python says: {error}")
    allow_digits(usual_digits)
    names = names_in(statements) + names_in(expression)
    if not names:
        report("invalid", "it names no function")
    try:
        scope = Scope(imported(path, package))
    except SystemExit:
        report("unloaded", "")
    except Exception as error:  # noqa: BLE001
        report_raised("unloaded", error)
    has_returned = False
    try:
        exec(statements, scope)  # noqa: S102
        value = eval(expression, scope)
        if type(value).__name__ == "coroutine":
            value = __import__("asyncio").run(value)
        has_returned = True
        allow_digits(0)
        value = plain(value)
        shown = in_full(value)
    except SystemExit as ending:
        if ending.code:
            raise
        value = shown = "(it exited, and returned nothing)"
        form = "repr"
    except Exception as error:  # noqa: BLE001
        last_file = ["", *(place[0] for place in places(error.__traceback__))][-1]
        if last_file == "<call>" and isinstance(error, NameError):
            scope.report_missing(str(error).split("'")[1])
        scope.check_use(names)
        if (
            last_file == "<call>"
            and isinstance(error, TypeError)
            and "argument" in str(error)
        ):
            report("arguments", str(error))
        if has_returned and not last_file:
            report("unprintable", f"{type(error).__name__}: {error}")
        report_raised("raised", error)
    scope.check_use(names)
    print_value(form == "json" and as_json(value, own_folder) or shown)
    if hidden_parts:
        report("hidden", hidden_parts[0], 0)


main()
