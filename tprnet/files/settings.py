"""The user's segmentation settings: declared segments, classes and features."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeGuard

from tprnet.errors import InputError
from tprnet.files.headings import cell_at
from tprnet.files.tables import read_table
from tprnet.forms import scripts
from tprnet.forms.inventory import CLASSES, Inventory
from tprnet.forms.letters import nfc
from tprnet.forms.segmenter import Segmenter, Segments
from tprnet.forms.sounds import SoundClass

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
    profile = (
        _profile(Path(segments)) if _is_path(segments) else dict.fromkeys(listed_segments(segments, (), False), "")
    )
    profile = {_as_sounds(grapheme): ipa for grapheme, ipa in profile.items()}
    anchored = tuple(g for g in profile if (g[0] == "^" or g[-1] == "$") and g.strip("^$"))
    declared = tuple(grapheme for grapheme in profile if grapheme not in anchored)
    classes: dict[str, SoundClass] = {}
    overrides: dict[SoundClass, SegmentList] = {"vowel": vowels, "consonant": consonants, "mark": marks}
    for kind, given in overrides.items():
        for segment in map(_as_sounds, listed_segments(given, declared)):
            if classes.setdefault(segment, kind) != kind:
                raise InputError(f"{segment!r} is listed as both a {classes[segment]} and a {kind}. Pick one.")
    table = {} if features is None else _feature_table(features)
    table |= {_as_sounds(segment): has for segment, has in table.items()}
    whole = tuple(sorted({*declared, *classes, *(segment for segment in table if len(segment) > 1)}))
    values = {g.strip("^$"): profile[g] for g in (*anchored, *declared) if profile[g] and g.strip("^$")}
    return Inventory((), Segmenter(whole, anchored=anchored), classes, table, features is not None, values)


def listed_segments(given: SegmentList, declared: Segments = (), run_together: bool = True) -> Segments:
    """Segments from a list, an orthography profile, or a string such as `"ng ny"` or `"aeiou"`."""
    if given is None:
        return ()
    if _is_path(given):
        return tuple(filter(None, (grapheme.strip("^$") for grapheme in _profile(Path(given)))))
    if isinstance(given, str):
        parts = [nfc(part) for part in re.split(r"[\s,]+", given) if part]
        together = run_together and len(parts) == 1 and "," not in given and parts[0] not in declared
        return Segmenter(declared, signs=False, literal=True).split(parts[0]) if together else tuple(parts)
    listed: tuple[Any, ...] = tuple(given) if isinstance(given, Iterable) else (given,)
    if not all(isinstance(segment, str) and segment for segment in listed):
        raise InputError(f"Segments must be non-empty strings, not {given!r:.60}.")
    return tuple(map(nfc, listed))


def _is_path(given: SegmentList) -> TypeGuard[str | os.PathLike[str]]:
    """Whether `given` names a file, even one that does not exist."""
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    return bool(re.search(r"\w\.[a-z]{2,4}$|^[^ ,]*[\w.~][/\\]\w{3}", given, re.I)) or (
        len(given) > 4 and os.path.isfile(given)
    )


def _as_sounds(segment: str) -> str:
    """A listed segment as the learner sees it. An Indic consonant letter means the consonant alone."""
    sounds = scripts.as_sounds(segment)
    return sounds[:-1] if sounds[:-2] == segment else sounds


def _profile(path: Path) -> dict[str, str]:
    """The graphemes of an orthography profile, with their IPA if it has any; or the only column of a plain list."""
    rows = [cells for _, cells in read_table(path).rows]
    names = [cell.casefold() for cell in rows[0]]
    if "grapheme" not in names:
        if any(len(cells) > 1 for cells in rows):
            raise InputError(f"{path} has no column headed Grapheme. Add that heading, or list one segment a line.")
        return {cells[0]: "" for cells in rows}
    graphemes, ipa = names.index("grapheme"), names.index("ipa") if "ipa" in names else len(names)
    # In a profile, `NULL` is no sound, and `ó/o` is a label and its sound.
    values = {cell_at(row, graphemes): re.sub(r"NULL|\S*/|\s", "", cell_at(row, ipa)) for row in rows[1:]}
    return {grapheme: value for grapheme, value in values.items() if grapheme}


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
