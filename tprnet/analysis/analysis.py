"""What a network has learned, as data and as text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tprnet.analysis import terms
from tprnet.analysis.exports import export
from tprnet.analysis.findings import Findings
from tprnet.analysis.outline import NO_PATTERN, Outline
from tprnet.analysis.questions import Question, best_questions, disputes, is_ordinary
from tprnet.datasets.queries import Query
from tprnet.errors import shown
from tprnet.forms import limits
from tprnet.forms.display import as_html
from tprnet.forms.segmenter import Form
from tprnet.grammar.data import to_data
from tprnet.grammar.rules import Case

_WORDS = 250  # in a description, less its exceptions
_SHOWN = 8  # items of one list


@dataclass(frozen=True, repr=False)
class Analysis(Findings):
    """`str` gives it as a section of a grammar. `grammar` is the same analysis as data that can be edited."""

    def suggest(self, words: Iterable[Form] | None = None, count: int = 3) -> list[Question]:
        """The stems whose outputs would best tell the rival analyses apart: from `words`, or made up."""
        lists = [[stem for stem in self.probes if is_ordinary(stem, self.inventory)], list(self.probes)]
        if words is not None:
            given = Query.of([words] if isinstance(words, str) else list(words)).stems
            lists = [list(map(self.inventory.split, given))]
        found = (disputes(self.grammar, self.rivals, self.inventory, stems) for stems in lists)
        return best_questions(next(filter(None, found), []), self.rivals, count)

    def case_lines(self) -> list[tuple[Case, str]]:
        """Each case of the gate, with the words that introduce it. Neighbours that pick one rule are joined."""
        lines: list[tuple[Case, str]] = []
        for tags in self.grammar.tags or [None]:
            cases = [case for case in self.grammar.cases if case.tags == tags and case.reliability]
            for number, case in enumerate(cases):
                opening = (
                    f"if {terms.condition(case.when, self.inventory)}" if case.when else "otherwise" * bool(number)
                )
                if number and case.when and cases[number - 1].when and cases[number - 1].rule == case.rule:
                    opening = f"{lines.pop()[1]}, or {opening}"
                lines.append((case, opening[:1].upper() + opening[1:]))
        return lines

    def tendency_lines(self, tags: str | None = None) -> list[str]:
        return Outline(self, _SHOWN).tendencies(tags)

    def rules_text(self, most: int = _SHOWN) -> str:
        """The rules, the processes, and what chooses among the rules."""
        outline = Outline(self, most)
        lines = [*outline.rules(), *outline.processes(), *outline.choice(), *outline.lexicon()]
        return "\n".join(lines) if self.grammar.has_pattern else NO_PATTERN

    def text(self, words: Iterable[Form] | None = None, full: bool = False) -> str:
        """As `str`, with the stems to ask for taken from `words`. Lists are cut short, unless `full`."""
        if not self.grammar.has_pattern:
            return NO_PATTERN
        questions = self.suggest(words)
        for most in [limits.ROWS] if full else range(_SHOWN, 0, -1):
            first, last = (
                [*Outline(self, most).summary(), self.rules_text(most)],
                self._doubts(questions, words is None, most),
            )
            told = [line for part in (*first, *last) for line in part.splitlines() if "Exceptions" not in line]
            if self.grammar.tags or len(" ".join(told).split()) <= _WORDS:
                break
        agreement = self.agreement
        last += [str(agreement)] * (full or agreement[::2] != agreement[1::2])
        return shown("\n".join([*first, *Outline(self, max(most, _SHOWN)).exceptions(), *last]))

    def _doubts(self, questions: list[Question], made_up: bool, most: int) -> list[str]:
        if not self.rivals or (made_up and not questions):  # they differ on no possible stem
            return []
        rivals = zip(self.rivals, self.rival_texts, strict=True)
        reworded = [(rival, text) for rival, text in rivals if text != self.rules[rival.rule].text]
        listed = reworded[: -(-most // 3)]
        if not listed:
            return []
        several = len({case.rule for case in self.grammar.cases}) > 1
        lines = [f"  {f'For rule {rival.rule + 1}: ' * several}{text}." for rival, text in listed]
        lines += [f"  And {len(reworded) - len(listed)} more."] * (len(reworded) > len(listed))
        asked = (
            f"  To tell them apart, ask for {'stems like ' * made_up}{'; '.join(map(str, questions[: len(listed)]))}."
        )
        return [
            "The data leave this open. These fit the same pairs:",
            *lines,
            asked if questions else "  None of the stems tried tells them apart.",
        ]

    def export(self, to: str, stems: Iterable[Form] | None = None) -> str:
        """As "foma", "lexc", "flex", "latex" or "markdown". What is not finite-state needs the `stems`."""
        return export(self, to, stems)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return as_html(self.text())

    def to_dict(self, words: Iterable[Form] | None = None) -> dict[str, Any]:
        """Plain data for JSON. Its `grammar` can be edited, and given to `ReduplicationNet.from_grammar`."""
        named = ("kind", "text", "example", "affixes", "pivots", "spans")
        return {
            "text": self.text(words),
            "pattern_found": self.grammar.has_pattern,
            "rules": [
                {
                    **{name: getattr(rule, name) for name in named},
                    "pairs": [pair._asdict() for pair in rule.pairs],
                    "exceptions": [pair._asdict() for pair in rule.exceptions],
                    "distributions": [grid.to_dict() for grid in rule.distributions],
                }
                for rule in self.rules
            ],
            "processes": [{**vars(each), "process": to_data(each.process)} for each in self.processes],
            "exceptions": [pair._asdict() for pair in self.exceptions],
            "variants": [[pair._asdict() for pair in pairs] for pairs in self.variants],
            "agreement": self.agreement._asdict(),
            "rivals": [
                {**to_data(rival), "text": text} for rival, text in zip(self.rivals, self.rival_texts, strict=True)
            ],
            "suggestions": [question._asdict() for question in self.suggest(words)],
            "grammar": to_data(self.grammar),
        }
