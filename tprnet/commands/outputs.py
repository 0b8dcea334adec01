"""Where a command may write: never over its input, and unless forced, only over a file of the kind that it makes."""

import contextlib
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tprnet.commands.terminal import say
from tprnet.errors import InputError
from tprnet.files.writing import check_writable, is_stream, write_new
from tprnet.forms import limits

if TYPE_CHECKING:
    from tprnet.net import ReduplicationNet

force = click.option("--force", is_flag=True, help="Let -o replace a file of any kind.")


def table(command: Callable[..., None]) -> Callable[..., None]:
    return click.option("-o", "--out", metavar="FILE", help="Write a table: TSV, CSV or xlsx.")(force(command))


def check_table(
    path: str | None, inputs: Iterable[object], force: bool, header: Sequence[str], as_json: bool = False
) -> None:
    """A table is of this command's kind if it has exactly its header, with or without the tags."""
    from tprnet.files.tables import read_table

    def is_own(content: bytes) -> bool:
        try:
            return tuple(next(read_table(io.BytesIO(content)).rows)[1]) in (tuple(header), without_tags(header))
        except InputError:
            return False

    if path and as_json:
        raise click.UsageError("-o writes a table. For JSON, redirect the output.")
    if path:
        check_output(path, inputs, force, is_own, "a table that this command wrote")


def without_tags(header: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in header if name != "tags")


def save_table(path: str, header: Sequence[str], rows: Iterable[Sequence[object]], net: "ReduplicationNet") -> None:
    """The last column has the tags, and is left out if the model has none."""
    from tprnet.files.table_writing import write_table

    header = header if net.model.grammar.tags else without_tags(header)
    write_table(path, header, (row[: len(header)] for row in rows), net.training_pairs.permissions)
    say(f"Wrote {path}.")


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
