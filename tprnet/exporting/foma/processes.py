"""Changes and processes. One rule notes the segments that meet the condition, and another rewrites those."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from tprnet.exporting.foma.conditions import contexts, ends_meeting, reaching, stems_meeting
from tprnet.exporting.foma.notation import NOTHING, Script, Unwritable, in_a_row, symbol, union
from tprnet.exporting.foma.properties import Properties
from tprnet.grammar.changes import Change
from tprnet.grammar.conditions import Condition
from tprnet.grammar.processes import Agree, Insert, Process

INSERTED = ("inserted", "affix")  # a piece's note, and its kind of morph


def noting_targets(name: str, when: Condition, properties: Properties) -> str:
    rule, whole = properties.script.noting(name, contexts(when, properties)), stems_meeting(when, properties)
    return rule if whole == "X*" else f"[[[{whole}] .o. {rule}] | [X* - [{whole}]]]"


def changed(changes: Sequence[Change], notes: Mapping[Change, str], script: Script) -> str:
    """Any stretch, with the first change that fits made to each segment, and the changes' notes taken off."""
    options = []
    for change in changes:
        results = {segment: change.operation.apply(segment, script.inventory) for segment in script.segments}
        options.append(f"[{script.noted(notes[change])} .o. [Note:0]* {_mapping(results)}]")
    return f"[{' .P. '.join([*options, '[[Note:0]* Segment]'])}]*"


def process(each: Process, script: Script, pieces: Sequence[tuple[str, str]]) -> str:
    """A word keeps the notes of its `pieces`, and no others."""
    properties, operation = Properties(script, pieces), each.operation
    steps, target = [noting_targets("target", each.when, properties)], script.noted("target")
    if isinstance(operation, Insert):
        new = in_a_row(script.note(INSERTED[0]) if pieces else "", symbol(operation.segment))
        at_end = ends_meeting(each.when, properties)
        rewrite = f"[[0:[{new}] {target}] | [X - {target}]]*"
        steps.append(
            f"[[[{at_end}] .o. {rewrite} 0:[{new}]] | [[X* - [{at_end}]] .o. {rewrite}]]"
            if at_end != NOTHING
            else rewrite
        )
    elif isinstance(operation, Agree):
        steps += _agreement(operation, properties)
    else:
        results = {segment: operation.apply(segment, script.inventory) for segment in script.segments}
        steps.append(_rewriting(target, results))
    kept = union(script.note(piece) for piece, _ in pieces)
    words, cleaned = (f"[{kept} Segment]*", f"[[Note - {kept}] -> 0]") if pieces else ("Segment*", "Unnote")
    return "\n    .o. ".join([words, *properties.steps, *steps, cleaned])


def _agreement(operation: Agree, properties: Properties) -> list[str]:
    """Donors that have one effect form a class, and a target is noted for the class of its donor."""
    script, path = properties.script, operation.path
    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for donor in script.segments:
        groups[tuple(operation.apply(segment, donor, script.inventory) for segment in script.segments)].append(donor)
    groups.pop(tuple(script.segments), None)
    steps, cases, target = [], [], script.noted("target")
    for number, (results, donors) in enumerate(groups.items(), 1):
        name, own = f"donor {number}", script.among(donors)
        if path[0] == "here" and path[1:]:
            found = reaching(path, own, {"start": False, "end": False}, properties)
            steps.append(script.noting(name, [(left, f"[[{target} X*] & [{right}]]") for left, right in found]))
        elif path[0] == "start" and len(path) == 2 and path[1].startswith("next "):
            unit = path[1].removeprefix("next ")
            whole = f"[{properties.lacking(unit)}* [{properties[unit]} & {own}] X*]"
            steps.append(f"[[{whole} .o. {script.noting(name, [('X*', f'{target} X*')])}] | [X* - {whole}]]")
        else:
            raise Unwritable("agreement with a distant place")
        cases.append((script.noted(name), dict(zip(script.segments, results, strict=True))))
    return [*steps, *(_rewriting(*case) for case in cases)]


def _rewriting(where: str, results: Mapping[str, str]) -> str:
    """A segment that is deleted takes its notes with it."""
    deleted = [symbol(old) for old, new in results.items() if not new]
    altered = [f"{symbol(old)}:{symbol(new)}" for old, new in results.items() if new and new != old]
    rewrites = [f"Note* {union(altered)}"] * bool(altered) + [f"[Note* {union(deleted)}]:0"] * bool(deleted)
    return f"[[{where} .o. {union(rewrites)}] .P. X]*"


def _mapping(results: Mapping[str, str]) -> str:
    altered = union(f"{symbol(old)}:{symbol(new) if new else 0}" for old, new in results.items() if new != old)
    return f"[{altered} .P. Segment]"
