"""Each stem with its word, as a lexc lexicon."""

import re

from tprnet import __version__
from tprnet.errors import InputError
from tprnet.exporting.foma.notation import letters
from tprnet.exporting.subject import NEEDS_STEMS, Subject, tag_symbols


def lexc(subject: Subject) -> str:
    if subject.given is None:
        raise InputError(f"lexc lists each stem with its word. {NEEDS_STEMS}")
    rows = list(subject.rows(subject.given, subject.cells))
    marked = (each for stem, _, word in rows for each in letters(stem + word) if len(each) > 1)
    symbols = dict.fromkeys(map(_escaped, [*(tag for tags in subject.cells for tag in tag_symbols(tags)), *marked]))
    lines = [
        f"! Written by tprnet {__version__}: each stem with the word that the rules give it. In foma: read lexc FILE"
    ]
    lines += [f"Multichar_Symbols {' '.join(symbols)}"] * bool(symbols) + ["", "LEXICON Root"]
    for stem, tags, word in rows:
        lines.append(f"{_escaped(stem + ''.join(tag_symbols(tags)))}:{_escaped(word) or 0} # ;")
    return "\n".join([*lines, ""])


def _escaped(text: str) -> str:
    """Reserved characters, and the first letter of what would be taken for a keyword."""
    return re.sub(r'[\s!"#%:;<>0]|^(?=END|LEXICON|Lexicon|Definitions|Multichar)', r"%\g<0>", text)
