"""An analysis as a section of a reference grammar: a summary, the rules, the processes, the choice, the exceptions."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

from tprnet.analysis import terms
from tprnet.analysis.findings import Findings
from tprnet.analysis.sentences import sentence
from tprnet.forms.display import arrow, counted, some
from tprnet.forms.segmenter import spell
from tprnet.grammar.rules import Affix, Case, Rule

NO_PATTERN = "No pattern was found: no rule relates these stems to their outputs."
_USUALLY = 0.8  # a case that is less reliable is given with its rate
_NOTABLE = math.log(1.15)  # the least shift of log odds for which a tendency is spelled out


@dataclass(frozen=True)
class Outline:
    """Each part is a list of lines. No list in it has more than `most` items; the rest are counted."""

    found: Findings
    most: int

    def summary(self) -> list[str]:
        found, rules = self.found, len(self._gated - self._exempt.keys())
        if not found.size:
            return []
        lexical = sum(len(rule.exceptions) for rule in found.rules)
        parts = counted(
            rules, "rule"
        ) + f" and {len(found.processes)} process{'es' * (len(found.processes) > 1)}" * bool(found.processes)
        share = f"{found.size - len(found.exceptions):,} of {counted(found.size, 'pair')}"
        line = f"{parts} explain{'s' * (parts == '1 rule')} {share}"
        return [line + f"; {lexical:,} more fit, if the lexicon lists their choice" * bool(lexical) + "."]

    def rules(self) -> list[str]:
        lines, families = list[str](), self._families
        for family in families[: self._room]:
            lines += self._rule(family, spelled_out=len(lines) < 2 * self._room * 2 // 3 + 2)
        if rest := [number for family in families[self._room :] for number in family]:
            lines.append(f"And {counted(len(rest), 'rarer rule')} ({counted(sum(map(self._count, rest)), 'pair')}).")
        return lines

    def processes(self) -> list[str]:
        processes, lines = self.found.processes, []
        for number, each in enumerate(processes[: self.most], 1):
            lines.append(f"  {number}. {each}")
            lines += [f"     Exceptions: {some(each.exceptions[: self.most], len(each.exceptions))}."] * bool(
                each.exceptions
            )
        lines += [f"  And {len(processes) - self.most} more."] * (len(processes) > self.most)
        return ["Processes, in order:", *lines] if lines else []

    def choice(self) -> list[str]:
        grammar = self.found.grammar
        lines = []
        for tags in grammar.tags or [None]:
            own = [*self._cases(tags), *self.tendencies(tags)]
            if tags:
                lines += (
                    [f"{tags}: {own[0][0].lower()}{own[0][1:]}"]
                    if len(own) == 1
                    else [f"{tags}:", *(f"  {each}" for each in own)]
                )
            else:
                lines += own * (len(self._gated) > 1)
        return ["Which rule a stem takes:", *(f"  {line}" for line in lines)] if lines else []

    def tendencies(self, tags: str | None) -> list[str]:
        """Each with the rule whose odds it moves most."""
        grammar, found = self.found.grammar, []
        rules = sorted({case.rule for case in grammar.cases if tags in (None, case.tags) or case.tags is None})
        for tendency in (each for each in grammar.tendencies if each.tags == tags and each.when and len(rules) > 1):
            weights = [dict(tendency.weights).get(rule, 0.0) for rule in rules]
            leads = [weight - (sum(weights) - weight) / (len(rules) - 1) for weight in weights]
            lead, rule = max(zip(leads, rules, strict=True), key=lambda two: (round(abs(two[0]), 6), two[0]))
            if abs(lead) >= _NOTABLE:
                name, condition = self._name(rule), terms.condition(tendency.when, self.found.inventory)
                odds = f"odds {'×' if lead > 0 else '÷'} {math.exp(abs(lead)):.1f}"
                way = "likelier" if lead > 0 else "less likely"
                found.append(f"  {name[0].upper()}{name[1:]} is {way} if {condition}: {odds}.")
        shown = found[: -(-self.most // 2)]
        rest = [f"  And {len(found) - len(shown)} more."] * (len(found) > len(shown))
        return ["Tendencies, which tilt those rates:", *shown, *rest] if found else []

    def lexicon(self) -> list[str]:
        """What the stems' other cells reveal. A rule that no case has is spelled out where it first comes."""
        found, lines, told = self.found, [], set(self._gated)
        for (tags, number), stems in found.classes.items():
            lines.append(
                f"By their other cells, these take rule {number + 1} in {tags}: {some(stems[: self.most], len(stems))}."
            )
            lines += [f"  {found.rules[number].text}: {found.rules[number].example}."] * (number not in told)
            told.add(number)
        lines[self.most :] = [f"And {len(lines) - self.most:,} more such lines."] * (len(lines) > self.most)
        built = [entry for entry in found.grammar.lexicon if entry.alternant]
        lines += ["Some cells are built on another form of the stem:"] * bool(built)
        for entry in built[: self.most]:
            number, output = max(entry.shares, key=itemgetter(1))[0], found.apply(entry.stem, entry.tags)
            cell = f"{entry.stem} in {entry.tags}" if entry.tags else entry.stem
            pair = arrow(found.inventory.spell(entry.alternant), output)
            lines.append(f"  {cell}: {pair}. {found.rules[number].text} (rule {number + 1}).")
        return lines + [f"  And {len(built) - self.most:,} more."] * (len(built) > self.most)

    def exceptions(self) -> list[str]:
        """Those that no rule derives come first."""
        found, lines = self.found, []
        if found.exceptions:
            derived = {pair for rule in found.rules for pair in rule.exceptions}
            first = sorted(found.exceptions, key=derived.__contains__)[: self.most]
            listed = some(map(str, first), len(found.exceptions))
            lines.append(f"Exceptions ({len(found.exceptions):,} of {counted(found.size, 'pair')}): {listed}.")
        if found.variants:
            varying = (
                arrow(v[0].stem, " or ".join(spell(each.output) for each in v), v[0].tags)
                for v in found.variants[: self.most]
            )
            lines.append(f"Variation: {some(varying, len(found.variants), '; ')}.")
        return lines

    def _rule(self, family: list[int], spelled_out: bool) -> Iterator[str]:
        found, first = self.found, family[0]
        rule, several = found.rules[first], len(self._gated - self._exempt.keys()) > 1
        numbers = f"Rule{'s' * (len(family) > 1)} {', '.join(str(number + 1) for number in family)}: " * several
        name = f"{numbers}{rule.kind}"
        yield f"{name[0].upper()}{name[1:]}."
        slot = self._slots.get(first) if len(family) > 1 else None
        plain = _with_affix(rule.rule, slot, ("X",)) if slot is not None else rule.rule
        words = sentence(plain, found.inventory, with_changes=False)
        words = "Add nothing, and apply the processes" if rule.kind == "segment change" else words
        if slot is None:
            yield f"  {f'{words}: ' * spelled_out}{self._example(first)}."
        else:
            yield f"  {words}, where X is:"
            for number in family:
                affix = found.inventory.segmenter.spell_part(found.rules[number].rule.pieces[slot].segments)  # type: ignore[union-attr]
                affix = affix if affix.strip(" -") == affix else f"‘{affix}’"
                yield f"    {affix} (rule {number + 1}): {self._example(number)}."
        yield from (f"  {line}" for line in rule.weight_lines)

    def _example(self, number: int) -> str:
        count, size = self._count(number), self.found.size
        return self.found.rules[number].example + f" ({count:,} of {counted(size, 'pair')})" * bool(size)

    def _count(self, number: int) -> int:
        own = [number, *(twin for twin, plain in self._exempt.items() if plain == number)]
        return sum(len(self.found.rules[each].pairs) + len(self.found.rules[each].exceptions) for each in own)

    def _cases(self, tags: str | None) -> list[str]:
        cases = [case for case in self.found.grammar.cases if case.tags == tags and case.reliability]
        rates: dict[int, float] = defaultdict(float)
        lines, left = list[tuple[Case, str]](), 1.0
        for at, case in enumerate(cases):
            if not case.when:
                rates[case.rule] += left * case.reliability
                left *= 1 - case.reliability
                continue
            opening = f"if {terms.condition(case.when, self.found.inventory)}"
            passes = case.reliability < _USUALLY and any(other.rule != case.rule for other in cases[at + 1 :])
            opening += f", {case.reliability:.0%} of the time" * passes + " (of those that are left)" * (
                left < _USUALLY
            )
            lines.append(
                (case, f"{lines.pop()[1]}, or {opening}" if lines and lines[-1][0].rule == case.rule else opening)
            )
        found = [f"{opening[0].upper()}{opening[1:]}: {self._name(case.rule)}." for case, opening in lines[: self.most]]
        found += [f"And {counted(len(lines) - self.most, 'more condition')}."] * (len(lines) > self.most)
        usual = (
            sorted((rule for rule in rates if rates[rule] >= 0.02), key=lambda rule: -rates[rule]) or list(rates)[:1]
        )
        if len(usual) < 2:
            return (
                found + [f"{'Otherwise: ' * bool(lines)}{self._name(rule)}." for rule in usual]
                if cases
                else ["No pattern was found."]
            )
        listed = some((f"{self._name(rule)} {rates[rule]:.0%}" for rule in usual[: self.most]), len(usual))
        tilted = any(each.tags == tags for each in self.found.grammar.tendencies)
        return [*found, f"{'Otherwise n' if lines else 'N'}othing {'decides' if tilted else 'predicts'} it: {listed}."]

    def _name(self, number: int) -> str:
        if number not in self._exempt:
            return (
                f"rule {number + 1}"
                if len(self._gated - self._exempt.keys()) > 1 or not self._exempt
                else "undergoing the processes"
            )
        return (
            "exemption from the processes"
            if len(self._gated) == 2
            else f"rule {self._exempt[number] + 1} without the processes"
        )

    @property
    def _room(self) -> int:
        """A paradigm's cells each need their rules."""
        return self.most * max(1, len(self.found.grammar.tags))

    @cached_property
    def _gated(self) -> set[int]:
        return {case.rule for case in self.found.grammar.cases if case.reliability}

    @cached_property
    def _exempt(self) -> dict[int, int]:
        """Each rule that is another without the processes, and that other."""
        rules = self.found.grammar.rules
        plain = {rules[number]: number for number in self._gated}
        return {
            n: plain[twin]
            for n in self._gated
            if rules[n].exempt and (twin := replace(rules[n], exempt=False)) in plain
        }

    @cached_property
    def _slots(self) -> dict[int, int]:
        """For each rule with one affix, where that is."""
        places = {
            n: [at for at, p in enumerate(self.found.rules[n].rule.pieces) if isinstance(p, Affix)] for n in self._gated
        }
        return {number: own[0] for number, own in places.items() if len(own) == 1}

    @cached_property
    def _families(self) -> list[list[int]]:
        """Rules that differ only in their affix go together, unless each has its own tags."""
        families: dict[object, list[int]] = defaultdict(list)
        for number in sorted(self._gated - self._exempt.keys()):
            rule = self.found.rules[number]
            alone = number not in self._slots or self.found.grammar.tags
            families[number if alone else _with_affix(rule.rule, self._slots[number], ())].append(number)
        return sorted(families.values(), key=lambda family: -sum(map(self._count, family)))


def _with_affix(rule: Rule, slot: int, segments: tuple[str, ...]) -> Rule:
    return Rule((*rule.pieces[:slot], Affix(segments, rule.pieces[slot].reduplicant), *rule.pieces[slot + 1 :]))
