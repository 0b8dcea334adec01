"""Where a command may write: never over its input, and unless forced, only over a file of the kind that it makes."""

import contextlib
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path

import click

from tprnet.errors import InputError
from tprnet.files.writing import check_writable, is_stream, write_new
from tprnet.forms import limits

force = click.option("--force", is_flag=True, help="Let -o replace a file of any kind.")


def check_output(path: str, inputs: Iterable[object], force: bool, is_own: Callable[[bytes], bool], kind: str) -> None:
    """Refuse, before any work is done, a path that cannot be written or whose file would be lost."""
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        raise InputError(f"Cannot write {path}: it is a folder, or its folder does not exist. Choose another -o.")
    if not os.path.isfile(path):
        return
    for source in filter(None, inputs):
        with contextlib.suppress(OSError, ValueError):  # it is no file
            if os.path.samestat(os.stat(path), os.stat(0 if source == "-" else str(source))):
                break
    else:
        source = None
    if source:
        raise InputError(f"-o {path} would overwrite the input. Choose another name.")
    if is_stream(path):
        return
    check_writable(path)
    if not force and (content := _content(path)) and not is_own(content):
        raise InputError(f"{path} exists and is not {kind}. Choose another -o, or add --force to replace it.")


def is_model(content: bytes) -> bool:
    try:
        return json.loads(content)["format"] == "tprnet-model"
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def is_report(content: bytes) -> bool:
    return bool(re.match(rb"(?s)<!doctype html>.*: reduplication report</title>.* pairs by tprnet ", content))


def is_table(header: Sequence[str]) -> Callable[[bytes], bool]:
    """A test for the tables that have exactly this header."""

    def has_header(content: bytes) -> bool:
        from tprnet.files.tables import read_table

        try:
            return tuple(next(read_table(io.BytesIO(content)).rows)[1]) == tuple(header)
        except InputError:
            return False

    return has_header


def write_under_free_name(name: str, text: str, permissions: int) -> str:
    """Write `name.json`, or else `name-2.json` and so on. A file that already holds `text` will do."""
    paths = (f"{name}{f'-{number}' if number > 1 else ''}.json" for number in count(1))
    same = text.encode("utf-8", "backslashreplace")
    return next(p for p in paths if write_new(p, text, permissions) or (os.path.isfile(p) and _content(p) == same))


def _content(path: str) -> bytes:
    """A file that cannot be read has content unlike any other."""
    try:
        with Path(path).open("rb") as file:
            return file.read(limits.FILE_BYTES)
    except OSError:
        return b"\0"
