"""Writing to standard output and standard error."""

import json
import sys

from tprnet.errors import printable, shown


def say(text: str) -> None:
    print(printable(text), flush=True)


def say_json(data: object) -> None:
    """Control characters are escaped, in the way that JSON reads back."""
    print(printable(json.dumps(data, ensure_ascii=False, indent=1), escape="\\u{:04x}"), flush=True)


def note(text: str, kind: str = "Note") -> None:
    print(shown(f"{kind}: {text}"), file=sys.stderr, flush=True)
