"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from pathlib import Path

from tprnet.errors import InputError


def write_atomically(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 `text` beside `path`, then move it into place."""
    try:
        data = text.encode("utf-8", "backslashreplace")
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device cannot be replaced
            Path(path).write_bytes(data)
            return
        target = Path(path).resolve()
        draft = target.with_name(f".tprnet-{secrets.token_hex(6)}.tmp")
        try:
            with open(draft, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Nothing was changed; try another place.") from None
