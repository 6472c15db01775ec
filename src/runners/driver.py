"""Loads a user's Python function, calls it for each JSON line on stdin, and answers with a JSON line on stdout."""

import contextlib
import dataclasses
import datetime
import decimal
import enum
import functools
import importlib.util
import inspect
import io
import json
import os
import re
import sys
import threading
import time
import traceback
import uuid
from collections.abc import Iterable, Mapping, Set
from pathlib import Path, PurePath

# The json module cannot write a Decimal as a number. It is written as a string after MARK, and unquoted afterwards.
MARK = uuid.uuid4().hex
MARKED = re.compile(f'"{MARK}([^"]*)"')


def convert_object(value):
    """Converts an object that the json module cannot write into a simpler value."""
    if isinstance(value, decimal.Decimal):
        return MARK + str(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, (uuid.UUID, PurePath, datetime.timedelta)):
        return str(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    # Pydantic 2, Pydantic 1, and NumPy.
    for method in ("model_dump", "dict", "tolist"):
        if callable(getattr(value, method, None)):
            return getattr(value, method)()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value, key=encode)
    if isinstance(value, Iterable):
        return list(value)
    if getattr(value, "__dict__", None):
        return vars(value)
    raise TypeError(f"it returned an instance of {type(value).__name__} that shows no data")


def to_json_value(value):
    """Converts a value at every depth. json's `default` hook would miss dict keys, which may be dates or enums."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict):
        return {to_json_key(to_json_value(key)): to_json_value(child) for key, child in value.items()}
    if isinstance(value, (list, tuple)):
        return [to_json_value(item) for item in value]
    return to_json_value(convert_object(value))


def to_json_key(value):
    return (value if isinstance(value, str) else encode(value)).replace(MARK, "")


def encode(value, dump=json.JSONEncoder(separators=(",", ":")).encode):
    return dump(to_json_value(value))


def find_imported(path):
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and os.path.basename(file) == path.name and Path(file).resolve() == path:
            return module
    return None


def import_file(file):
    """Imports a file once, as part of its package, so that its relative imports work."""
    path = Path(file).resolve()
    root = path.parent
    while (root / "__init__.py").exists():
        root = root.parent
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    # A file with relative imports is in a package, even if its folder has no __init__.py.
    if root == path.parent and Path.cwd() in root.parents and re.search(rb"^\s*from \.", path.read_bytes(), re.M):
        root = Path.cwd()
    *package, stem = path.relative_to(root).with_suffix("").parts
    if package:
        importlib.import_module(".".join(package))
    module = find_imported(path)
    if module is None:
        spec = importlib.util.spec_from_file_location(".".join([*package, stem]), path)
        module = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(spec.name, module)
        spec.loader.exec_module(module)
    return module


def load_function(entry):
    found = functools.reduce(getattr, entry["member"], import_file(entry["file"]))
    if not callable(found):
        raise TypeError(f"{'.'.join(entry['member'])} is not a function")
    return found


def takes_context(function):
    """Whether to pass the context. A second parameter with a default gets it only if it is named context or ctx."""
    try:
        second = list(inspect.signature(function).parameters.values())[1]
    except (IndexError, ValueError):
        return False
    by_position = second.kind in (second.POSITIONAL_ONLY, second.POSITIONAL_OR_KEYWORD)
    return by_position and (second.default is second.empty or second.name in ("context", "ctx"))


@functools.lru_cache(maxsize=None)
def event_loop():
    """All calls share one loop, since a connection belongs to the loop that opened it."""
    import asyncio

    return asyncio.new_event_loop()


def call(function, args):
    value = function(*args)
    return event_loop().run_until_complete(value) if inspect.isawaitable(value) else value


def call_reading_output(function, args):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        value = call(function, args)
    text = output.getvalue()
    sys.stderr.write(text)
    if value is not None or not text:
        return value
    try:
        return json.loads(text, parse_float=decimal.Decimal)
    except ValueError:
        return re.sub(r"\r?\n\Z", "", text)


def call_listing_records(function, args):
    """For a producer: what the function returns, or each value that it yields."""
    value = call(function, args)
    if inspect.isasyncgen(value):

        async def collect():
            return [record async for record in value]

        return event_loop().run_until_complete(collect())
    if inspect.isgenerator(value):
        return list(value)
    return [] if value is None else [value]


def list_running_work():
    asyncio = sys.modules.get("asyncio")
    return {*threading.enumerate(), *(asyncio.all_tasks(event_loop()) if asyncio else ())}


@contextlib.contextmanager
def waiting_for_work():
    """Waits up to a second for the threads and tasks that a call starts. Otherwise tasks would run in the next call."""
    before = list_running_work()
    try:
        yield
    finally:
        deadline = time.monotonic() + 1
        while True:
            if "asyncio" in sys.modules:
                call(sys.modules["asyncio"].sleep, [0])
            if not list_running_work() - before or time.monotonic() > deadline:
                break
            time.sleep(0.001)


def to_refusal(error):
    return {"error": f"{type(error).__name__}: {error}"}


def main(entry, hooks=(), reads_output=False, waits_for_work=False, lists_records=False):
    # The protocol gets descriptors of its own. What the function or its children print goes to stderr.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    sys.dont_write_bytecode = True
    sys.path[:] = [os.getcwd(), *(folder for folder in sys.path if folder != os.path.dirname(__file__))]
    sys.argv = [entry["file"]]

    def answer(message):
        text = encode(message)
        answers.write((MARKED.sub(r"\1", text) if MARK in text else text).encode() + b"\n")
        answers.flush()

    try:
        function = load_function(entry)
        hook_functions = {encode(hook): load_function(hook) for hook in hooks}
    except Exception as error:
        traceback.print_exc()
        return answer(to_refusal(error))
    answer({"reading": None})

    keys = ("payload", "context") if takes_context(function) else ("payload",)
    call_build = call_listing_records if lists_records else call_reading_output if reads_output else call
    for line in requests:
        request = json.loads(line)
        args = request["args"] if "args" in request else [request[key] for key in keys]
        try:
            if "entry" in request:
                value = call(hook_functions[encode(request["entry"])], args)
            else:
                with waiting_for_work() if waits_for_work else contextlib.nullcontext():
                    value = call_build(function, args)
        except ImportError:
            # A missing package is a set-up error, not a refusal of the payload.
            raise
        except Exception as error:
            answer(to_refusal(error))
        else:
            answer({"reading": value})


main(**json.loads(sys.argv[1]))
