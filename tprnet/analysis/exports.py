"""An analysis put into the terms that `exporting` takes."""

from collections.abc import Iterable, Iterator
from itertools import islice

from tprnet.analysis import terms
from tprnet.analysis.derivation import glossed, morphs
from tprnet.analysis.findings import Example, Findings
from tprnet.analysis.outline import NO_PATTERN, Outline
from tprnet.analysis.sentences import sentence
from tprnet.datasets.queries import Query
from tprnet.errors import InputError
from tprnet.exporting.flex import flex
from tprnet.exporting.foma.writer import foma
from tprnet.exporting.latex import latex
from tprnet.exporting.lexc import lexc
from tprnet.exporting.section import Glossed, Paragraph, Section, markdown
from tprnet.exporting.subject import Subject
from tprnet.forms.segmenter import Form, spell

FOR_TOOLS, FOR_READERS = {"foma": foma, "lexc": lexc, "flex": flex}, {"latex": latex, "markdown": markdown}
_EXAMPLES, _LISTED = 3, 40


def export(found: Findings, format_: str, stems: Iterable[Form] | None) -> str:
    if format_ not in (*FOR_TOOLS, *FOR_READERS):
        raise InputError(f"There is no format {format_!r}. Choose {', '.join([*FOR_TOOLS, *FOR_READERS])}.")
    if not found.grammar.has_pattern:
        raise InputError(f"{NO_PATTERN} There is nothing to export.")
    return (
        FOR_READERS[format_](_section(found)) if format_ in FOR_READERS else FOR_TOOLS[format_](_subject(found, stems))
    )


def _subject(found: Findings, stems: Iterable[Form] | None) -> Subject:
    inventory, key = found.inventory, found.inventory.segmenter.key
    given = None if stems is None else Query.of([stems] if isinstance(stems, str) else list(stems)).stems
    if given == []:
        raise InputError("The list of stems is empty.")
    words: dict[object, str] = {each.process: str(each) for each in found.processes}
    words |= {each.rule: f"{sentence(each.rule, inventory)}: {each.example}." for each in found.rules}
    words |= {case.when: terms.condition(case.when, inventory) for case in found.grammar.cases}
    seen = dict.fromkeys(
        pair.stem for pairs in (*(rule.pairs for rule in found.rules), found.exceptions) for pair in pairs
    )
    return Subject(
        found.grammar,
        inventory,
        list(map(inventory.split, seen)),
        None if given is None else list(dict.fromkeys(map(inventory.split, given))),
        [(key(stem), tags, key(word)) for stem, word, tags in found.exceptions],
        words,
    )


def _section(found: Findings) -> Section:
    outline, numbers = Outline(found, _LISTED), sorted({case.rule for case in found.grammar.cases if case.reliability})
    rules = [(number, found.rules[number]) for number in numbers]
    paragraphs = [
        Paragraph(
            f"Rule {number + 1}: {rule.kind}" + ", without the processes" * rule.rule.exempt,
            f"{sentence(rule.rule, found.inventory, with_changes=False)}.",
            examples=list(_examples(found, number)),
        )
        for number, rule in rules
    ]
    lists = {
        "Processes, in order": list(map(str, found.processes)),
        "Which rule a stem takes": [*outline.choice()[1:], *outline.lexicon()],
        "Exceptions": outline.exceptions(),
    }
    paragraphs += [
        Paragraph(heading, "", [line.strip() for line in lines]) for heading, lines in lists.items() if lines
    ]
    table = [(str(n + 1), rule.kind, f"{len(rule.pairs) + len(rule.exceptions):,}", rule.example) for n, rule in rules]
    return Section(" ".join(outline.summary()), table, paragraphs)


def _examples(found: Findings, number: int) -> Iterator[Glossed]:
    """Pairs with glosses first, spread over the list."""
    rule, inventory = found.rules[number], found.inventory
    pairs: list[Example] = [*(rule.pairs or rule.exceptions)]
    pairs = [pair for pair in pairs if spell(pair.stem) in found.glosses] or pairs
    for stem, _, tags in islice(pairs, 0, None, -(-len(pairs) // _EXAMPLES) or 1):
        written = found.grammar.derive(
            rule.rule, found.grammar.base(inventory.split(stem), inventory, tags), inventory
        )[-1]
        yield glossed(stem, morphs(rule.rule, written, stem, inventory.segmenter), found.glosses.get(spell(stem), ""))
