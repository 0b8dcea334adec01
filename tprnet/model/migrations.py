"""Bringing the JSON of an older model file up to the current format, one version at a time."""

from collections.abc import Callable
from typing import Any

from tprnet.errors import InputError

Data = dict[str, Any]


def _from_1(data: Data) -> Data:
    """Version 2 only added fields that have defaults: tendencies and alternants."""
    return data


def _from_2(data: Data) -> Data:
    """Each character of a stem stood for itself. A new fit from the same settings reads text in today's way."""
    return {**data, "inventory": {**_part(data, "inventory"), "literal": True, "signs": False}}


def _from_3(data: Data) -> Data:
    """Version 4 only added fields that have defaults: processes, onsets, rival conditions, and parts of a recipe."""
    return data


_STEPS: tuple[Callable[[Data], Data], ...] = (_from_1, _from_2, _from_3)
VERSION = len(_STEPS) + 1


def migrated(data: Data) -> Data:
    for step in _STEPS[int(data["version"]) - 1 :]:
        data = step(data)
    return data


def _part(data: Data, key: str) -> Data:
    if not isinstance(data.get(key), dict):
        raise InputError(f"it lacks its {key}")
    return data[key]
