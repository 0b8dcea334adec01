"""The words of Toolbox, CoNLL-U and CLDF data. Each reader adds them, and says what it read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from tprnet.errors import InputError
from tprnet.files.sources import read_json
from tprnet.files.vocabulary import Vocabulary
from tprnet.forms import letters, limits

Lines = Iterable[tuple[int, str]]
_HEADWORDS, _TEXTS, _GLOSSES = (
    ("lx", "lex", "hw", "w"),
    ("tx", "t", "txt", "text", "trs"),
    ("ge", "gl", "de", "g", "gn"),
)
_CLDF = {"EntryTable": "headword", "FormTable": "form", "ExampleTable": "primaryText"}


def no_field(name: str, field: str | None, kind: str, options: Iterable[str]) -> InputError:
    problem = f"has no {kind} {field!r}" if field else f"does not show which {kind} has the language's words"
    return InputError(f"{name} {problem}. Choose one with --field: {', '.join(sorted(options)[:40]) or 'it has none'}.")


def read_toolbox(name: str, lines: Lines, field: str | None, words: Vocabulary) -> str:
    """A lexicon's headwords, or the words of a text's transcription."""
    fields: list[tuple[int, str, list[str]]] = []
    for number, line in lines:
        if found := re.match(r"\\(\S+)\s*(.*)", line):
            fields.append((number, found[1], [found[2]]))
            limits.check(len(fields), 10 * limits.ROWS, name + " has at least {} fields", "Use a part of it.")
        elif fields and line.strip():  # a long field is wrapped
            fields[-1][2].append(line)
    markers = {marker for _, marker, _ in fields}
    chosen = field.lstrip("\\") if field else next((each for each in (*_HEADWORDS, *_TEXTS) if each in markers), None)
    if chosen not in markers:
        raise no_field(name, field, "marker", markers)
    values = [(number, " ".join(value)) for number, marker, value in fields if marker == chosen]
    if chosen not in _HEADWORDS and (chosen in _TEXTS or sum(text.count(" ") for _, text in values) > len(values)):
        words.add_text(values, transcribed=True)
        return f"Toolbox text, from \\{chosen}"
    entries: list[tuple[int, str, dict[str, str]]] = []
    for number, marker, value in fields:
        if marker == chosen or (marker, field) == ("se", None):  # a subentry is often a derived word
            entries.append((number, " ".join(value), {}))
        elif entries and marker in _GLOSSES:
            entries[-1][2].setdefault(marker, " ".join(value))
    for number, word, glosses in entries:
        words.add(word, number, next((glosses[each] for each in _GLOSSES if glosses.get(each)), ""))
    return f"a Toolbox lexicon, from \\{chosen}"


def read_conllu(name: str, lines: Lines, field: str | None, words: Vocabulary) -> str:
    """Words as they are written: a multiword token stands for its parts."""
    from conllu.exceptions import ParseException
    from conllu.parser import DEFAULT_FIELDS, parse_line

    if (chosen := (field or "form").lower()) not in ("form", "lemma"):
        raise no_field(name, field, "column", ("form", "lemma"))
    for _, sentence in groupby(lines, lambda each: bool(each[1].strip())):
        covered = 0
        for number, line in ((n, text) for n, text in sentence if text.strip() and text[0] != "#"):
            try:
                if line.count("\t") + 1 != len(DEFAULT_FIELDS):
                    raise ParseException("it does not have ten columns")
                token = parse_line(line, DEFAULT_FIELDS)
            except ParseException as error:
                raise InputError(f"{name}, line {number}: this is not CoNLL-U, for {error}.") from None
            if isinstance(token["id"], tuple) and token["id"][1] == "-" and chosen == "form":
                covered = token["id"][2]
            elif not isinstance(token["id"], int) or token["id"] <= covered:
                continue
            if any(map(str.isalpha, token[chosen])):
                words.add(letters.plain(token[chosen], "folded"), number, (token["misc"] or {}).get("Gloss") or "")
    return f"CoNLL-U, from the column {chosen.upper()}"


def read_cldf(path: Path, field: str | None, words: Vocabulary) -> str:
    """Headwords, forms or texts. `field` names a table, a column or a language."""
    try:
        import pycldf
    except ImportError:
        raise InputError("Reading CLDF needs pycldf. Install it with: pip install 'tprnet[cldf]'") from None
    found = sorted(path.glob("*metadata.json")) + sorted(path.glob("cldf/*metadata.json")) if path.is_dir() else [path]
    if len(found) != 1:
        raise InputError(f"{path} has {len(found)} CLDF metadata files. Name the file to read.")
    for link in _links(read_json(found[0], "Name a CLDF metadata file.")[1]):
        if re.match(r"[\w+.-]*:|[/\\]", link) or ".." in Path(link).parts:
            raise InputError(f"{found[0]} points to {link}, outside its folder. Nothing is fetched: copy that in.")
    try:
        return _read_dataset(str(found[0]), pycldf.Dataset.from_metadata(found[0]), field, words)
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError, AssertionError) as error:
        raise InputError(f"{found[0]} cannot be read as CLDF: {error}") from None


def _links(data: Any) -> Iterator[str]:
    """What the CSV reader would open."""
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        if isinstance(value, str) and key in ("url", "tableSchema", "dialect", "@base", "dc:source", "schemaReference"):
            yield value
        elif ":" not in str(key):  # other properties only describe
            yield from _links(value)


def _read_dataset(name: str, dataset: Any, field: str | None, words: Vocabulary) -> str:
    tables = [each for each in _CLDF if dataset.get(each)]
    if not tables:
        raise InputError(f"{name} has none of the tables {', '.join(_CLDF)}.")
    table = field if field in tables else tables[0]
    columns, rows = (
        [each.name for each in dataset[table].tableSchema.columns],
        list(dataset[table].iterdicts(with_metadata=True)),
    )
    column, language = (
        field if field in columns else dataset[table, _CLDF[table]].name,
        dataset.get((table, "languageReference")),
    )
    languages = Counter(row[language.name] for *_, row in rows) if language else Counter()
    if field in languages:
        rows = [each for each in rows if each[2][language.name] == field]
    elif len(languages) > 1 or field not in (None, table, column):
        raise no_field(
            name,
            field if field not in (table, column) else None,
            "language" if len(languages) > 1 else "table or column",
            languages if len(languages) > 1 else [*tables, *columns],
        )
    if table == "ExampleTable":
        words.add_text(((line, row[column] or "") for _, line, row in rows), transcribed=True)
    else:
        senses = (
            dataset.iter_rows("SenseTable", "entryReference", "description")
            if table == "EntryTable" and dataset.get("SenseTable")
            else ()
        )
        glosses = {each["entryReference"]: str(each["description"] or "") for each in reversed(list(senses))}
        for _, line, row in rows:
            words.add(str(row[column] or ""), line, glosses.get(row[dataset[table, "id"].name], ""))
    return f"CLDF, from {column} in the {table}"
