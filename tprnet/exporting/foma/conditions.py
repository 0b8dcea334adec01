"""Tests and landmarks as regular expressions. They follow `grammar.conditions` and `grammar.landmarks`."""

from collections.abc import Sequence
from itertools import product

from tprnet.exporting.foma.notation import NOTHING, Context, Unwritable, both, in_a_row, union
from tprnet.exporting.foma.properties import Properties
from tprnet.grammar.conditions import Condition, Path, Test
from tprnet.grammar.landmarks import Cut, Landmark
from tprnet.grammar.prosody import MORA_COUNTS


def stems_meeting(condition: Condition, properties: Properties) -> str:
    """The strings that meet those of the tests that start from an edge."""
    return both(_whole(test, properties) for test in condition if test.path[0] != "here")


def contexts(condition: Condition, properties: Properties, here: str = "X") -> list[Context]:
    """The contexts of the segments that meet the tests that start from `here`."""
    local = [test for test in condition if test.path[0] == "here"]
    here = both(
        [
            here,
            *(
                _target(test, properties)
                for test in local
                if len(test.path) == 1 and test.has != "segment" or not test.truth and len(test.path) == 1
            ),
        ]
    )
    options = product(
        *(
            reaching(test.path, _target(test, properties), _at_edges(test), properties)
            for test in local
            if test.path[1:]
        )
    )
    found = []
    for chosen in options:
        rights = [right for _, right in chosen if right != "X*"]
        one_each = len(rights) == 1 and rights[0].startswith("X ")
        found.append(
            (both(left for left, _ in chosen), here + rights[0][1:] if one_each else both([f"{here} X*", *rights]))
        )
    return found


def ends_meeting(condition: Condition, properties: Properties) -> str:
    """The words whose end meets a condition."""
    return both(
        _whole(Test(("end", *t.path[1:]), t.has, t.truth) if t.path[0] == "here" else t, properties) for t in condition
    )


def reaching(path: Path, target: str, at_edges: dict[str, bool], properties: Properties) -> list[Context]:
    """The contexts from which a path leads to a `target` segment, or to an edge that will do."""
    moves, units = zip(*(step.partition(" ")[::2] for step in path[1:]), strict=True)
    if len(set(moves)) > 1 or (moves[0] == "around" and len(moves) > 1):
        raise Unwritable("a test that turns back inside the word")
    if moves[0] == "next":
        return [("X*", f"X {_walk(units, target, at_edges['end'], properties)}")]
    if moves[0] == "previous":
        return [(_walk(units, target, at_edges["start"], properties, backward=True), "X*")]
    wrapped = _walk(units, target, at_edges["start"], properties, backward=True)
    return [
        (_walk(units, target, False, properties, backward=True), "X*"),
        (f"{properties.lacking(units[0])}*", wrapped),
    ]


def cut_at(cut: Cut, mark: str, properties: Properties) -> str:
    """Each stem, with `mark` where a landmark cuts it."""
    if not isinstance(cut, Landmark):
        raise Unwritable("a scanner that no landmark describes")

    def row(*terms: str) -> str:
        return in_a_row(*terms[:: 1 if cut.from_start else -1])

    if cut.unit in ("start", "end"):
        consonant = properties["consonant"]
        return (
            union([row(consonant, mark, "X*"), row(mark, f"({row(f'[X - {consonant}]', 'X*')})")])
            if cut.margin
            else row(mark, "X*")
        )
    unit, other, number = properties[cut.marker], properties.lacking(cut.marker), abs(cut.index)
    skip = "" if cut.marker == "segment" else f"{other}*"
    upto = properties.moras(number, not cut.from_start) if cut.unit == "mora" else row(*[skip, unit] * number)
    if cut.includes_unit:
        gap = union([row(other, mark, "X*"), row(mark, f"({row(unit, 'X*')})")]) if cut.margin else row(mark, "X*")
        found = row(upto, gap)
    else:
        passed = [skip, unit] * (number - 1)
        found = row(*passed, union([row(skip, mark, other), mark]) if cut.margin else row(skip, mark), unit, "X*")
    enough = f"[{row(upto, 'X*')}]"
    if cut.short == "unless last":
        more = properties.moras(number + 1, not cut.from_start) if cut.unit == "mora" else row(upto, skip, unit)
        enough = f"[{row(more, 'X*')}]"
        found = f"[[{found}] & {enough}/{mark}]"
    if cut.short == "nearest":
        last = f"[[{row('X*', unit, gap)}] & [{row('X*', mark, f'{other}*')}] & [X* - {enough}]/{mark}]"
        return union([found, last, row(f"{other}*", mark)], "\n    | ")
    return union([found, row(f"[X* - {enough}]", mark)], "\n    | ")


def _target(test: Test, properties: Properties) -> str:
    if test.has in ("start", "end"):
        return NOTHING if test.truth else "X"
    return properties[test.has] if test.truth else properties.lacking(test.has)


def _at_edges(test: Test) -> dict[str, bool]:
    return {edge: (test.has == edge) == test.truth for edge in ("start", "end")}


def _walk(units: Sequence[str], target: str, or_edge: bool, properties: Properties, backward: bool = False) -> str:
    """The strings in which stepping to each unit in turn ends at a `target`; `or_edge`, or runs out."""
    steps = [
        term
        for unit in units
        for term in ("" if unit == "segment" else f"{properties.lacking(unit)}*", properties[unit])
    ]
    last = target if steps[-1] == "X" else steps[-1] if target == "X" else f"[{steps[-1]} & {target}]"
    hit, any_ = (in_a_row(*[*steps[:-1], each, "X*"][:: -1 if backward else 1]) for each in (last, steps[-1]))
    return union([hit if target != NOTHING else NOTHING, f"[X* - [{any_}]]"]) if or_edge else hit


def _whole(test: Test, properties: Properties) -> str:
    (origin, *steps), edges = test.path, _at_edges(test)
    if test.has in MORA_COUNTS and test.path == ("end",):
        enough = f"{properties.moras(MORA_COUNTS[test.has])} X*"
        return enough if test.truth else f"[X* - [{enough}]]"
    backward, inward = origin == "end", "previous" if origin == "end" else "next"
    while steps and steps[0].partition(" ")[0] not in (inward, "around"):  # these stay at the edge
        del steps[0]
    if not steps:
        return "X*" if edges[origin] else NOTHING
    moves, units = zip(*(step.partition(" ")[::2] for step in steps), strict=True)
    turn, far = (
        next((at for at, move in enumerate(moves) if move != inward), len(moves)),
        "start" if backward else "end",
    )
    if turn == len(moves):
        return _walk(units, _target(test, properties), edges[far], properties, backward)
    if inward in moves[turn:] or "around" in moves:
        raise Unwritable("a test that turns back twice")
    # What lies before the place where it turns must pass the rest of the test. So must a stem that has no such place.
    back = f"[{_walk(units[turn:], _target(test, properties), edges[origin], properties, not backward)}]"
    passed = [term for unit in units[:turn] for term in (f"{properties.lacking(unit)}*", properties[unit])]
    before = f"[[{in_a_row(*passed[:-1][:: -1 if backward else 1])}] & {back}]"
    reached = in_a_row(*[before, passed[-1], "X*"][:: -1 if backward else 1])
    return union([reached, f"[{back} - [{_walk(units[:turn], 'X', False, properties, backward)}]]"])
