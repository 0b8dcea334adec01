"""The words of LIFT, FLExText and ELAN files. No entity is expanded, and no other file is read."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import IO, Any

from tprnet.errors import InputError
from tprnet.files.fieldwork import no_field
from tprnet.files.sources import read_source
from tprnet.files.vocabulary import Vocabulary
from tprnet.forms import letters

SUFFIXES = (".lift", ".flextext", ".eaf", ".xml")
_SPEECH = re.compile(
    r"(?i)(?<![a-z])(utterances?|transcriptions?|trs|tx|txt|text|phrases?|sentences?|ortho\w*|words?)(?![a-z])"
)
_NOT_SPEECH = re.compile(
    r"(?i)transl|gloss|comment|note|morph|title|segnum|(?<![a-z])(id|ref|ft\w?|g[el]s?|ps|pos|mb|nt)(?![a-z])"
)


def read_xml(name: str, file: IO[bytes], field: str | None, words: Vocabulary) -> str:
    from lxml import etree

    data = read_source(file).data
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}, line {error.lineno}: the XML is damaged ({error.msg}). Export it again.") from None
    if (dtd := root.getroottree().docinfo.internalDTD) is not None and list(dtd.iterentities()):
        raise InputError(f"{name} declares XML entities, which are not expanded. Export it again without them.")
    readers = {"lift": _read_lift, "document": _read_flextext, "ANNOTATION_DOCUMENT": _read_elan}
    if root.tag not in readers:
        raise InputError(f"{name} is XML, but not LIFT, FLExText or ELAN: its root is <{root.tag}>.")
    return readers[root.tag](name, root, field, words)


def _text(element: Any) -> str:
    return "" if element is None else "".join(element.itertext())


def _in_one_language(name: str, elements: Sequence[Any], field: str | None) -> tuple[str, list[Any]]:
    """The elements in the commonest writing system, or in the one that is asked for."""
    systems = Counter(each.get("lang", "") for each in elements)
    if not systems or (field and field not in systems):
        raise no_field(name, field, "writing system", systems)
    chosen = field or systems.most_common(1)[0][0]
    others = f" (it also has {', '.join(sorted(systems.keys() - {chosen}))})" * (len(systems) > 1)
    return f"the writing system {chosen}{others}", [each for each in elements if each.get("lang", "") == chosen]


def _read_lift(name: str, root: Any, field: str | None, words: Vocabulary) -> str:
    note, forms = _in_one_language(name, root.xpath("entry[not(@dateDeleted)]/lexical-unit/form"), field)
    for form in forms:
        meanings = form.xpath("../../sense/gloss/text") or form.xpath("../../sense/definition/form/text")
        words.add(_text(form.find("text")), form.sourceline, _text(next(iter(meanings), None)))
    return f"LIFT, from the lexical units in {note}"


def _read_flextext(name: str, root: Any, field: str | None, words: Vocabulary) -> str:
    items = root.xpath(".//words/word/item[@type='txt']")
    note, chosen = _in_one_language(name, items or root.xpath(".//phrase/item[@type='txt']"), field)
    for item in chosen if items else ():
        glosses = item.xpath("../item[@type='gls'][1]") or item.xpath("../morphemes/morph/item[@type='gls'][1]")
        gloss = "-".join(_text(each).strip("-=") for each in glosses)
        words.add(letters.plain(_text(item), "folded"), item.sourceline, gloss)
    words.add_text((item.sourceline, _text(item)) for item in chosen if not items)
    return f"FLExText, from the {'words' if items else 'phrases'} in {note}"


def _read_elan(name: str, root: Any, field: str | None, words: Vocabulary) -> str:
    """The transcription is known by its tier's name or type. Each speaker has a tier of that name.

    pympi would parse the file again, from a path only, and refuses one that names no schema.
    """
    tiers = {tier.get("TIER_ID", ""): tier for tier in root.iterfind("TIER")}
    labels = {key: re.sub("@.*", "", key).replace(tier.get("PARTICIPANT") or "@", "") for key, tier in tiers.items()}
    likely = [key for key, tier in tiers.items() if _text(tier).strip() and not _NOT_SPEECH.search(labels[key])]
    named = [key for key in likely if _SPEECH.search(f"{labels[key]} {tiers[key].get('LINGUISTIC_TYPE_REF')}")]
    if field:
        chosen = [key for key in tiers if field in (key, labels[key])]
    elif named:
        first = min(named, key=lambda key: (not _SPEECH.search(labels[key]), tiers[key].get("PARENT_REF") in named))
        chosen = [key for key in named if labels[key] == labels[first]]
    else:  # tiers that are named for their speakers
        chosen = [key for key in likely if not tiers[key].get("PARENT_REF")]
    if not chosen:
        raise no_field(name, field, "tier", tiers)
    values = (value for key in chosen for value in tiers[key].iter("ANNOTATION_VALUE"))
    words.add_text(((value.sourceline, _text(value)) for value in values), transcribed=True)
    return f"ELAN, from the tier{'s' * (len(chosen) > 1)} {', '.join(chosen)}"
