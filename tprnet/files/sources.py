"""Opening a path, an open file or standard input, and decoding it."""

import codecs
import contextlib
import io
import json
import os
import stat
import sys
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

from tprnet.errors import InputError, ModelFileError
from tprnet.forms import limits

Source = str | os.PathLike[str] | IO[bytes] | IO[str]
_LONGEST_LINE = 1 << 20
STANDARD_INPUT = "standard input"


class Content(NamedTuple):
    name: str  # for messages
    data: bytes | str
    permissions: int  # the most that a file made from it may have


@contextlib.contextmanager
def opened(source: Source) -> Iterator[tuple[str, IO[Any]]]:
    """A source's name, and the source as an open file. `-` is standard input."""
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise InputError(f"Expected a path or an open file, not {source!r:.60}.")
    if source == "-" and (sys.stdin is None or sys.stdin.closed):
        raise InputError("Standard input is closed. Name a file, or pipe the data in.")
    is_path = isinstance(source, str | os.PathLike)
    name = STANDARD_INPUT if source == "-" else str(source if is_path else getattr(source, "name", "the input"))
    try:
        if source == "-":
            yield name, sys.stdin.buffer
        elif isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                yield name, file
        else:
            yield name, source
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', error)}. Check the path.") from None


def read_source(source: Source) -> Content:
    with opened(source) as (name, file):
        data = file.read(limits.FILE_BYTES + 1)
        limits.check(len(data), limits.FILE_BYTES, name + " has at least {} bytes", "Use a part of it.")
        return Content(name, data, permissions(file))


def named(data: bytes, name: str) -> IO[bytes]:
    file = io.BytesIO(data)
    file.name = name
    return file


def buffered(file: IO[Any]) -> IO[bytes]:
    """An open file as bytes that can be peeked at."""
    if hasattr(file, "peek"):
        return file
    name, data, _ = read_source(file)
    return io.BufferedReader(named(data if isinstance(data, bytes) else data.encode(), name))  # type: ignore[type-var]


def text_lines(name: str, file: IO[Any], encoding: str | None, wrapped: bool = False) -> Iterator[tuple[int, str]]:
    """Numbered lines, in constant memory. A very long one is refused, or else `wrapped` at its spaces."""
    number, rest = 1, ""
    with decoding(name, file.peek(2)[:2], encoding, lambda: number - 1) as codec:  # type: ignore[attr-defined]
        text = io.TextIOWrapper(file, codec)
        try:
            while line := rest + text.readline(_LONGEST_LINE + 1 - len(rest)):
                rest = ""
                if len(line) > _LONGEST_LINE or "\0" in line:
                    checked_text(name, line)
                    if wrapped and " " in line:
                        line, _, rest = line.rpartition(" ")
                    limits.check(
                        len(line), _LONGEST_LINE, name + " has a line of {} characters", "Give one word a line."
                    )
                yield number, line.removesuffix("\n").removeprefix("\ufeff")
                number += line.endswith("\n")
        finally:
            if not text.closed:
                text.detach()  # the file is its opener's to close


def decoded(name: str, data: bytes | str, encoding: str | None = None) -> str:
    with decoding(name, data[:2], encoding) as codec:
        return checked_text(name, data if isinstance(data, str) else data.decode(codec)).removeprefix("\ufeff")


@contextlib.contextmanager
def decoding(name: str, start: bytes | str, encoding: str | None, lines_read: Callable[[], int] = int) -> Iterator[str]:
    """The codec to use, with its errors put as messages. Excel marks its UTF-16, and all else is UTF-8 unless named."""
    codec = encoding or ("utf-16" if start in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8")
    try:
        yield codec
    except LookupError:
        raise InputError(f"--encoding {codec} is unknown. Try utf-8, windows-1252 or mac-roman.") from None
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        line = lines_read() + before.count(b"\n") + 1
        raise InputError(
            f"{name}, line {line}: this is not {codec} text. Save the file as UTF-8 text or as xlsx, "
            "or name its encoding, as in --encoding windows-1252."
        ) from None


def checked_text(name: str, text: str) -> str:
    if "\0" in text:
        raise InputError(
            f"{name} is not text: it holds NUL bytes. Save it as TSV, CSV or xlsx; "
            "if it is UTF-16 with no byte-order mark, add --encoding utf-16le."
        )
    return text


def permissions(file: IO[Any]) -> int:
    """Everything for the owner, and for the group and the others if they may read `file`."""
    try:
        mode = os.fstat(file.fileno()).st_mode
    except (OSError, AttributeError):  # it is in memory
        return 0o666
    if not stat.S_ISREG(mode):
        return 0o666
    return 0o600 | 0o060 * bool(mode & stat.S_IRGRP) | 0o006 * bool(mode & stat.S_IROTH)


def read_json(source: Source, remedy: str) -> tuple[Content, Any]:
    """A JSON file, and what it holds. NaN and infinity are refused."""

    def refuse(constant: str) -> None:
        raise ValueError(f"it holds {constant}")

    try:
        content = read_source(source)
    except InputError as error:
        raise ModelFileError(str(error)) from None
    name = content.name
    try:
        return content, json.loads(decoded(name, content.data), parse_constant=refuse)
    except json.JSONDecodeError as error:
        raise ModelFileError(f"{name}, line {error.lineno}: this is not JSON, or it is cut short. {remedy}") from None
    except (ValueError, RecursionError) as error:
        cause = "it is not text" if isinstance(error, InputError) else error
        raise ModelFileError(f"{name} cannot be read: {cause}. {remedy}") from None
