"""Writing a file so that a failure leaves the old one whole, and no one new can read its content."""

import os
import re
import secrets
import stat
from pathlib import Path

from tprnet.errors import InputError

Target = str | os.PathLike[str]


def write_atomically(path: Target, text: str | bytes, permissions: int = 0o666) -> None:
    """Write UTF-8 `text` beside `path`, then move it into place. It gets no more than `permissions`."""
    data = text if isinstance(text, bytes) else text.encode("utf-8", "backslashreplace")
    try:
        if is_stream(path):
            descriptor = _descriptor(path)
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                stream.write(data)
            return
        check_writable(path)
        target = Path(path).resolve()
        old = stat.S_IMODE(target.stat().st_mode) & permissions if target.exists() else None
        draft = target.with_name(f".tprnet-{secrets.token_hex(6)}.tmp")
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, old or permissions)) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if old is not None:
                draft.chmod(old)  # the umask may have taken some away
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Nothing was changed; try another place.") from None


def write_new(path: Target, text: str, permissions: int = 0o666) -> bool:
    """Like `write_atomically`, unless the name is taken, even by a program that runs at the same time."""
    try:
        Path(path).touch(permissions, exist_ok=False)
    except FileExistsError:
        return False
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Nothing was changed; try another place.") from None
    try:
        write_atomically(path, text, permissions)
    except BaseException:
        os.unlink(path)
        raise
    return True


def is_stream(path: Target) -> bool:
    """Whether `path` is a pipe, a device or one of this program's open files, which are written to and not replaced."""
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def check_writable(path: Target) -> None:
    """Replacing a file needs no right to write to it, so that right is checked here."""
    if os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is read-only. Nothing was changed; choose another name.")


def _descriptor(path: Target) -> int | None:
    name = os.path.abspath(path)
    found = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", name)
    return int(found[1]) if found else {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)
