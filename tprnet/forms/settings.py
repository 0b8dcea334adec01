"""The user's segmentation settings: declared segments, classes and features."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tprnet.errors import InputError
from tprnet.forms.inventory import CLASSES, Inventory
from tprnet.forms.segmenter import Segmenter, Segments, nfc
from tprnet.forms.sounds import SoundClass
from tprnet.forms.tables import read_table

SegmentList = str | os.PathLike[str] | Iterable[str] | None
FeatureTable = str | os.PathLike[str] | Mapping[str, Iterable[str]] | None

_TRUE, _FALSE = ("+", "1", "+1", "true", "yes"), ("-", "−", "–", "0", "-1", "", "false", "no", "±")


def settle(
    segments: SegmentList = None,
    vowels: SegmentList = None,
    consonants: SegmentList = None,
    marks: SegmentList = None,
    features: FeatureTable = None,
) -> Inventory:
    """An inventory with no segments yet, which splits and classifies as the user asks."""
    declared = listed_segments(segments, run_together=False)
    classes: dict[str, SoundClass] = {}
    overrides: dict[SoundClass, SegmentList] = {"vowel": vowels, "consonant": consonants, "mark": marks}
    for kind, given in overrides.items():
        for segment in listed_segments(given, declared):
            if classes.setdefault(segment, kind) != kind:
                raise InputError(f"{segment!r} is listed as both a {classes[segment]} and a {kind}. Pick one.")
    table = {} if features is None else _feature_table(features)
    whole = tuple(sorted({*declared, *classes, *(segment for segment in table if len(segment) > 1)}))
    return Inventory((), Segmenter(whole), classes, table, own_features=features is not None)


def listed_segments(given: SegmentList, declared: Segments = (), run_together: bool = True) -> Segments:
    """Segments from a list, an orthography profile, or a string such as `"ng ny"` or `"aeiou"`."""
    if given is None:
        return ()
    if isinstance(given, os.PathLike) or (isinstance(given, str) and _names_a_file(given)):
        return _profile(Path(given))
    if isinstance(given, str):
        parts = [nfc(part) for part in re.split(r"[\s,]+", given) if part]
        together = run_together and len(parts) == 1 and "," not in given and parts[0] not in declared
        return Segmenter(declared).split(parts[0]) if together else tuple(parts)
    listed = tuple(given) if isinstance(given, Iterable) else (given,)
    if not all(isinstance(segment, str) and segment for segment in listed):
        raise InputError(f"Segments must be non-empty strings, not {given!r:.60}.")
    return tuple(map(nfc, listed))


def _names_a_file(text: str) -> bool:
    return bool(re.search(r"\w\.(tsv|csv|txt|prf|xlsx)$", text, re.I)) or ("/" in text and os.path.isfile(text))


def _profile(path: Path) -> Segments:
    """The `Grapheme` column of an orthography profile, or the only column of a plain list."""
    rows = [cells for _, cells in read_table(path).rows]
    names = [cell.casefold() for cell in rows[0]]
    if "grapheme" in names:
        column, rows = names.index("grapheme"), rows[1:]
    elif all(len(cells) == 1 for cells in rows):
        column = 0
    else:
        raise InputError(f"{path} has no column headed Grapheme. Add that heading, or list one segment a line.")
    # A profile marks word edges with ^ and $.
    found = (cells[column].removeprefix("^").removesuffix("$") for cells in rows if len(cells) > column)
    return tuple(filter(None, found))


def _feature_table(given: str | os.PathLike[str] | Mapping[str, Iterable[str]]) -> dict[str, frozenset[str]]:
    """Each segment's positive features, from a mapping or a table with a row for each segment."""
    if isinstance(given, Mapping):
        table = {
            nfc(segment): {name for name in has if not isinstance(has, Mapping) or str(has[name]).lower() in _TRUE}
            for segment, listed in given.items()
            for has in [listed.split() if isinstance(listed, str) else listed]
        }
    else:
        (_, names), *rows = read_table(given).rows
        table = {}
        for line, (segment, *values) in rows:
            for value in values:
                if value.casefold() not in _TRUE + _FALSE:
                    raise InputError(f"{given}, line {line}: {value!r} is no feature value. Use +, - or 0.")
            table[segment] = {n for n, v in zip(names[1:], values, strict=False) if v.casefold() in _TRUE}
    return {segment: frozenset(has) - set(CLASSES) for segment, has in table.items() if segment}
