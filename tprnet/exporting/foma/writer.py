"""The whole script: its header, the classes, the rules, the processes, the listed words and the spelling."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from tprnet import __version__
from tprnet.errors import InputError
from tprnet.exporting.foma import processes
from tprnet.exporting.foma.conditions import stems_meeting
from tprnet.exporting.foma.copies import Copier
from tprnet.exporting.foma.gates import branches
from tprnet.exporting.foma.notation import (
    Script,
    Unwritable,
    comment,
    escaped,
    in_a_row,
    letters,
    spelled,
    symbol,
    tidied,
    union,
)
from tprnet.exporting.foma.properties import Properties
from tprnet.exporting.subject import NEEDS_STEMS, Row, Subject, tag_symbols
from tprnet.forms import scripts
from tprnet.forms.display import counted
from tprnet.forms.inventory import Inventory
from tprnet.grammar.conditions import Condition, holds
from tprnet.grammar.processes import MORPHS, SEAMS, Agree, Insert
from tprnet.grammar.rules import Grammar


def foma(subject: Subject) -> str:
    try:
        return _Writer(subject).text()
    except Unwritable as part:
        return _Writer(subject, str(part)).text()


class _Writer:
    """If some part of the rules is `unwritable`, every word is listed."""

    def __init__(self, subject: Subject, unwritable: str = "") -> None:
        self.subject, self.grammar, self.unwritable = subject, subject.grammar, unwritable
        self.inventory = subject.inventory.extended(segment for stem in subject.given or () for segment in stem)
        self.script = Script(self.inventory, _closure(self.grammar, self.inventory))
        self.bounded = ["consonant", *["mark"] * bool(self.inventory.of_class("mark"))]
        self.remarks: list[str] = []
        self.listed: list[Row] = []
        self.longest, self.conditions = 0, dict[Condition, int]()
        tests = [test for each in self.grammar.processes for test in each.when]
        paths = [
            *(test.path for test in tests),
            *(each.operation.path for each in self.grammar.processes if isinstance(each.operation, Agree)),
        ]
        self.sees_morphs = bool(
            {*MORPHS, *SEAMS}
            & {*(test.has for test in tests), *(step.partition(" ")[2] for path in paths for step in path)}
        )

    def text(self) -> str:
        script, subject = self.script, self.subject
        ruled = {} if self.unwritable else self._cells()
        if self.unwritable:
            self._list(subject.cells, self.unwritable)
        entries = [(entry.stem, entry.tags) for entry in self.grammar.lexicon if entry.tags in ruled]
        self.listed += (row for stem, tags in entries for row in subject.rows([self.inventory.split(stem)], [tags]))
        self.remarks += [
            f"Listed, not derived: {len(entries):,} forms that the lexicon decides, such as by their other cells."
        ] * bool(entries)
        script.heading("Each stem with its word.")
        parts = [script.define("listed", _pairs(self.listed))] if self.listed else []
        if ruled:
            cells = (
                in_a_row(f"[{self._spelled(body)}]", *(f"{symbol(tag)}:0" for tag in tag_symbols(tags)))
                for tags, body in ruled.items()
            )
            parts.append(script.define("derived", union(cells, "\n    | ")))
        top = f"[{' .P. '.join(parts)}]"
        for segment in (each for each in script.segments if ruled and len(letters(each)) > 1):
            top = f"`[{top}, {escaped(segment)}, 0]"  # or foma would read these letters as one symbol
        script.lines.append(f"define Grammar {top};")
        if subject.exceptions:
            remark = (
                "Attested forms that the rules do not give. To prefer them, end with: regex Exceptions .P. Grammar;"
            )
            script.define("exceptions", _pairs(subject.exceptions), remark)
        basics = [
            f"define Segment {union(map(symbol, script.segments))};",
            comment("A note stands just before a segment, and says something of its context. X is any segment."),
            f"define Note {union(script.notes)};",
            "define X Note* Segment;",
            "define Unnote [Note -> 0];" if script.notes else "",
        ]
        flags = ["set flag-is-epsilon ON"] * script.uses_flags
        text = "\n".join(
            filter(
                None,
                [
                    comment(self._header(bool(ruled))),
                    *flags,
                    "\n# Classes.",
                    *basics,
                    *script.classes,
                    *script.lines,
                    "\nregex Grammar;\n",
                ],
            )
        )
        text = text if script.notes else re.sub(r"(?m)^(# A note|define Note ).*\n|Note\* ", "", text)
        return re.sub(r"(?ms)^(define \S+ )(.*?);$", lambda found: f"{found[1]}{tidied(found[2])};", text)

    def _header(self, has_rules: bool) -> str:
        runs = " or ".join(counted(self.subject.longest_runs[kind], kind) for kind in self.bounded)
        lines = [
            f"Written by tprnet {__version__}. Compile it with: foma -l FILE",
            "Grammar maps a stem"
            + " and its tags, as in stem+V+PST," * bool(self.grammar.tags)
            + " to its word: `down` generates and `up` analyses.",
            "To use your own list of stems: regex Lexicon .o. Grammar;",
        ]
        bound = f"Bound: a stem has only the segments of Stem, and no cluster of more than {runs}"
        lines += [
            bound
            + f"; a copy has at most {self.longest} segments" * bool(self.longest)
            + ". A stem beyond that gets no output."
        ] * has_rules
        lines += [
            "A copy is too varied to keep in states, so flag diacritics remember it. Compose with flag-is-epsilon ON."
        ] * self.script.uses_flags
        return "\n".join([*lines, *self.remarks])

    def _cells(self) -> dict[str | None, str]:
        """A transducer on segments for each tag whose gate can be written."""
        segmenter, script, gates = self.inventory.segmenter, self.script, {}
        if segmenter.anchored or (segmenter.signs and scripts.has_signs("".join(script.segments))):
            raise Unwritable("a syllabic script, or segments that are tied to a word's edge")
        for tags in self.subject.cells:
            try:
                gates[tags] = branches(self.grammar, tags)
            except Unwritable as part:
                self._list([tags], str(part) + f" for {tags}" * bool(tags))
        if not gates:
            return {}
        takers = defaultdict(list)
        for (stem, places), found in product(self.subject.trials, dict.fromkeys(map(tuple, gates.values()))):
            takers[next(rule for met, rule in found if all(holds(w, places) == truth for w, truth in met))].append(
                (stem, places)
            )
        stem = self._stem()
        numbers = sorted({rule for found in gates.values() for _, rule in found})
        domains: dict[tuple[str | None, int], str] = {}
        for tags, found in gates.items():
            for number in sorted({rule for _, rule in found}):
                ways = (
                    in_a_row(stem, *(f"{'&' if truth else '-'} {self._condition(w)}" for w, truth in met))
                    for met, rule in found
                    if rule == number
                )
                body = union((f"[{way}]" if " " in way else way for way in ways), "\n    | ")
                domains[tags, number] = (
                    body if body == stem else script.define(f"takes rule {number + 1}", body, key=body)
                )
        rules = {n: self._rule(n, takers[n], union(d for (_, own), d in domains.items() if own == n)) for n in numbers}
        phonology = self._phonology(numbers)
        cells = {}
        for tags in gates:
            own = {n: f"[{d} .o. {rules[n]}]" if tags else rules[n] for (its, n), d in domains.items() if its == tags}
            plain, processed = (
                union(body for n, body in own.items() if (self.grammar.rules[n].exempt or not phonology) == flag)
                for flag in (True, False)
            )
            cells[tags] = union(
                [plain, f"[{processed} .o. {phonology}]" if phonology and processed != union([]) else union([])]
            )
        return cells

    def _stem(self) -> str:
        script = self.script
        script.heading("The stems within the bound.")
        runs = [f"{script.having(kind)}^{self.subject.longest_runs[kind] + 1}" for kind in self.bounded]
        runs[0] = f"[{runs[0]}]/{script.having('mark')}" if runs[1:] else runs[0]
        return script.define("stem", f"{union(map(symbol, self.inventory.segments))}+ - ${union(runs)}")

    def _condition(self, when: Condition) -> str:
        properties, number = Properties(self.script), self.conditions.setdefault(when, len(self.conditions) + 1)
        body = stems_meeting(when, properties)
        body = f"[{' .o. '.join(['Stem', *properties.steps, f'[{body}]'])}].u" if properties.steps else body
        return self.script.define(f"condition {number}", body, f"If {self.subject.words.get(when, '')}.", key=when)

    def _rule(self, number: int, trials: list, domain: str) -> str:
        rule, name = self.grammar.rules[number], f"rule {number + 1}"
        copier = Copier(self.script, rule, name, trials)
        if copier.longest_copy is None:
            if self.subject.given is None:
                raise InputError(
                    f"Rule {number + 1} copies a stretch of any length, which is not finite-state. {NEEDS_STEMS}"
                )
            self.remarks.append(
                f"Rule {number + 1} copies a stretch of any length, so it serves only the stems in Given."
            )
            given = (in_a_row(*map(symbol, stem)) for stem in self.subject.given)
            domain = f"[{domain} & {self.script.once('given', lambda: union(given, f'{chr(10)}    | '))}]"
        self.longest = max(self.longest, copier.longest_copy or 0)
        return copier.define(
            domain,
            f"Rule {number + 1}. {self.subject.words.get(rule, '')}",
            [piece for piece, _ in self._pieces([number])],
        )

    def _pieces(self, numbers: Iterable[int]) -> list[tuple[str, str]]:
        rules = (self.grammar.rules[n] for n in numbers if self.sees_morphs and not self.grammar.rules[n].exempt)
        return list(
            dict.fromkeys((f"{morph} {at}", morph) for rule in rules for at, morph in enumerate(rule.morphs, 1))
        )

    def _phonology(self, numbers: Sequence[int]) -> str:
        script, pieces, names = self.script, self._pieces(numbers), []
        inserts = any(isinstance(each.operation, Insert) for each in self.grammar.processes)
        for number, each in enumerate(self.grammar.processes, 1):
            script.heading(f"Process {number}. {self.subject.words.get(each, '')}")
            names.append(
                script.define(
                    f"process {number}",
                    processes.process(each, script, pieces + [processes.INSERTED] * bool(inserts and pieces)),
                )
            )
        return " .o. ".join([*names, "Unnote"]) if names else ""

    def _spelled(self, body: str) -> str:
        """Stems and words are plain letters, as a lexicon has them."""
        script = self.script
        long = {each: in_a_row(*map(symbol, letters(each))) for each in script.segments if len(letters(each)) > 1}
        if not long:
            return body
        read = [f"{own} @-> {symbol(each)}" for each, own in long.items() if each in self.inventory.numbers]
        alphabet = union(symbol(letter) for each in self.inventory.segments for letter in letters(each))
        reading = script.once(
            "read", lambda: f"{alphabet}*" + f" .o. [{', '.join(read)}]" * bool(read), "The longest segment first."
        )
        writing = script.once(
            "write", lambda: f"[{', '.join(f'{symbol(each)} -> {own}' for each, own in long.items())}]"
        )
        return f"{reading} .o. {body} .o. {writing}"

    def _list(self, cells: Sequence[str | None], part: str) -> None:
        if self.subject.given is None:
            raise InputError(f"Foma's rules cannot express {part}, so its words must be listed. {NEEDS_STEMS}")
        self.remarks.append(f"Listed for the given stems, not derived: {part}.")
        self.listed += self.subject.rows(self.subject.given, cells)


def _pairs(rows: Iterable[Row]) -> str:
    return union(
        (
            f"[{in_a_row(spelled(stem), *map(symbol, tag_symbols(tags)))}]:[{spelled(word)}]"
            for stem, tags, word in rows
        ),
        "\n    | ",
    )


def _closure(grammar: Grammar, inventory: Inventory) -> list[str]:
    """The inventory, and what the changes and the processes can make of it."""
    found = dict.fromkeys([*inventory.segments, *grammar.segments])
    found |= {
        c.operation.apply(s, inventory): None
        for rule in grammar.rules
        for c in rule.changes
        for s in inventory.segments
    }
    for operation in (each.operation for each in grammar.processes):
        known = list(filter(None, found))
        if isinstance(operation, Agree):
            found |= {operation.apply(segment, donor, inventory): None for segment, donor in product(known, repeat=2)}
        elif not isinstance(operation, Insert):
            found |= {operation.apply(segment, inventory): None for segment in known}
    return list(filter(None, found))
