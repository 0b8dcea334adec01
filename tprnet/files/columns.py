"""Working out a table's layout: which columns hold the stems, the outputs, the tags, the counts and the glosses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice, pairwise
from operator import itemgetter
from statistics import fmean

from tprnet.errors import InputError
from tprnet.files.delimited import Row
from tprnet.files.headings import cell_at, header_row, named_column, role_of, roles_of, words_of
from tprnet.files.tag_columns import tag_columns
from tprnet.forms.display import some
from tprnet.forms.likeness import NUMBER, likeness
from tprnet.forms.sounds import BOUNDARIES

Choice = str | int | None  # a column's heading, or its number from 1

_NONE = (None, 0, "0")  # 0 asks for no such column
_HEAD = 200  # rows in which the header is looked for
_SAMPLE = 40  # cells of a column that are compared with their stems
_LIKE_STEMS = 0.4  # the mean share of its stems that a column of forms repeats, at least
_UNMARKED = str.maketrans("", "", BOUNDARIES + "|. ")


@dataclass
class Block:
    """A column of stems and those that go with it, numbered from 0."""

    stem: int
    outputs: dict[int, str]  # each with the tags that its heading gives, if any
    tags: list[int] = field(default_factory=list)
    count: int | None = None
    gloss: int | None = None

    @property
    def roles(self) -> dict[str, list[int]]:
        count, gloss = ([] if column is None else [column] for column in (self.count, self.gloss))
        return {"stems": [self.stem], "outputs": [*self.outputs], "tags": self.tags, "counts": count, "glosses": gloss}


@dataclass(frozen=True)
class Layout:
    blocks: list[Block]  # several, if they stand side by side
    headings: Sequence[str]
    body: list[Row]
    above: int  # the last line above the data, or 0
    order_is_stated: bool  # a heading or an option, not position, says which column is the stem

    def notes(self) -> list[str]:
        """How the table is read, and which columns are left out."""
        used = {role: [c for block in self.blocks for c in block.roles[role]] for role in self.blocks[0].roles}
        notes = ["Read " + ", ".join(f"{role} from {self._named(at)}" for role, at in used.items() if at) + "."]
        notes += ["The outputs' headings are their tags."] * any(self.blocks[0].outputs.values())
        if self.above:
            notes.append(
                f"The pairs start below line {self.above}, which is a {'header' if self.headings else 'title'}."
            )
        taken = {column for columns in used.values() for column in columns}
        if taken != set(range(width := max(map(len, map(itemgetter(1), self.body))))):
            left = {c for c in set(range(width)) - taken if any(cell_at(cells, c) for _, cells in self.body)}
            notes += [f"Left out: {self._named(sorted(left))}."] * bool(left)
        return notes

    def _named(self, columns: Sequence[int]) -> str:
        labels = (
            f"{c + 1}" + (f" ({cell_at(self.headings, c)})" if cell_at(self.headings, c) else "") for c in columns
        )
        listed = some(islice(labels, 12), len(columns), " and " if len(columns) == 2 else ", ")
        return f"column{'s' * (len(columns) > 1)} {listed}"


def find_layout(name: str, rows: list[Row], chosen: Mapping[str, Choice], header: bool | None) -> Layout:
    """A table's layout, from its rows and the user's choices."""
    wide = [n for n, (_, cells) in enumerate(rows[:_HEAD]) if sum(map(bool, cells)) > 1 and cells[0][:2] != "##"]
    if not wide:
        raise InputError(
            f"{name}, line {rows[0][0] if rows else 1}: there is only one column. "
            "Put a stem and its output on each line, with a tab, comma or semicolon between them."
        )
    names = [choice for choice in chosen.values() if isinstance(choice, str) and not choice.isdecimal()]
    at = None if header is False else header_row(rows, wide, names, forced=bool(header))
    first, headings = (_first_data_row(rows, wide[0]), []) if at is None else (at + 1, rows[at][1])
    body = [row for row in rows[first:] if row[1] != headings and not is_comment(row[1])]
    if not (full := [cells for _, cells in body if len(cells) - cells.count("") > 1]):
        raise InputError(f"{name} has a header but no pairs. Put one stem and its output on each line.")
    if headings and all(len(cells) == len(headings) + 1 and cells[0].isdecimal() for cells in full):
        headings = ["", *headings]  # R leaves its row numbers without a heading

    width = max(len(headings), *map(len, full[:_HEAD]))
    roles = {role: _chosen(name, choice, headings, width) for role, choice in chosen.items() if choice not in _NONE}
    if len(set(roles.values())) < len(roles):
        raise InputError(f"{name}: one column was chosen for two purposes. Choose different columns.")
    stated = any(role in roles or named_column(role, headings) is not None for role in ("stem", "output"))
    parts = [range(width)] if roles else _side_by_side(headings, width)
    blocks = [_block(name, full, headings, part, roles, chosen) for part in parts]
    if len({bool(block.tags or any(block.outputs.values())) for block in blocks}) > 1:
        raise InputError(f"{name}: only some of the blocks that stand side by side have tags. Give each its tags.")
    return Layout(blocks, headings, body, rows[first - 1][0] if first else 0, stated)


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith(("# ", "##", "```"))


def _side_by_side(headings: Sequence[str], width: int) -> list[range]:
    """The columns of each block, where the stems' heading recurs, each time with the same heading beside it."""
    stem, words = named_column("stem", headings), list(map(words_of, headings))
    if stem is None:
        return [range(width)]
    again = [column for column in range(stem, len(words)) if words[column] == words[stem]]
    lead = stem - next(column for column, heading in enumerate(headings) if heading)
    if any(following - column < max(2, lead + 1) for column, following in pairwise([*again, width + lead])):
        return [range(width)]
    return [range(*ends) for ends in pairwise([0, *(column - lead for column in again[1:]), width])]


def _block(
    name: str,
    rows: list[Sequence[str]],
    all_headings: Sequence[str],
    columns: range,
    given: Mapping[str, int],
    chosen: Mapping[str, Choice],
) -> Block:
    headings = [cell_at(all_headings, column) if column in columns else "" for column in range(columns.stop)]
    roles = dict(given)
    for role in ("stem", "output", "tags", "count", "gloss"):
        if chosen.get(role) is None and (column := named_column(role, headings, roles.values())) is not None:
            roles[role] = column
    if "stem" not in roles or "output" not in roles:
        roles |= _likeliest_pair(name, rows[:_SAMPLE], columns, roles)
    stem, free = roles["stem"], [column for column in columns if column not in roles.values()]
    forms = [] if "output" in given else _further_forms(rows, headings, stem, roles["output"], free)
    block = Block(stem, _outputs(headings, roles["output"], forms), [], roles.get("count"), roles.get("gloss"))
    if "tags" in roles:
        block.tags = [roles["tags"]]
    elif chosen.get("tags") is None:
        others = sorted({*free, *([] if block.gloss is None else [block.gloss])} - {*block.outputs})
        block.tags = tag_columns(rows, headings, stem, roles["output"], others)
    return block


def _further_forms(
    rows: list[Sequence[str]], headings: Sequence[str], stem: int, output: int, free: list[int]
) -> list[int]:
    """The other columns that are like the stems: a paradigm's cells if they have headings, and else stray variants."""
    found, step = [], len(rows) // (10 * _SAMPLE) + 1
    for column in free:
        named = {role for role, _ in roles_of(headings[column])}
        if named & {"gloss", "other"} or ("stem" in named and not {"singular", "sg"} & {*words_of(headings[column])}):
            continue
        filled = [cells for cells in rows[::step] if any(map(str.isalpha, cell_at(cells, column)))]
        if not filled or (not headings[column] and 2 * len(filled) > len(rows[::step])):
            continue
        sample = [(cell_at(c, stem), cell_at(c, output), c[column]) for c in filled[:_SAMPLE]]
        segmented = all(a.translate(_UNMARKED) == b.translate(_UNMARKED) for _, a, b in sample) and any(
            a != b for _, a, b in sample
        )
        kept = (likeness(its, form) * min(1, len(form) / max(len(its), 1)) for its, _, form in sample)
        if not segmented and fmean(kept) >= _LIKE_STEMS:
            found.append(column)
    return found


def _outputs(headings: Sequence[str], output: int, others: list[int]) -> dict[int, str]:
    """Each column of outputs with its tags. A column of variants belongs to the cell before it."""
    tags: dict[int, str] = {}
    numbered = words_of(headings[output]) in (["output"], ["form"])  # as in `output 1, output 2`
    for column in sorted([output, *others]):
        heading = headings[column]
        again = numbered and words_of(heading) == words_of(headings[output])
        is_variant = tags and (not heading or role_of(heading) == "variant" or again)
        tags[column] = tags[max(tags)] if is_variant else heading or headings[output]
    return tags if len(set(tags.values())) > 1 and all(tags.values()) else dict.fromkeys(tags, "")


def _first_data_row(rows: list[Row], first_wide: int) -> int:
    """With no header, a lone word above the data is a pair that lacks its output, and not a title."""
    for index, (_, cells) in enumerate(rows[:first_wide]):
        text = "".join(cells)
        if " " not in text and not text.startswith("#") and not text[0].isupper():
            return index
    return first_wide


def _chosen(name: str, choice: Choice, headings: Sequence[str], width: int) -> int:
    text = str(choice).strip().casefold()
    known = [heading.casefold() for heading in headings]
    if isinstance(choice, str) and text in known:
        return known.index(text)
    if text.isdecimal() and 1 <= int(text) <= width:
        return int(text) - 1
    named = f"one of {', '.join(filter(None, headings))}, or " if headings else ""
    raise InputError(f"{name} has no column {choice!r}. Choose {named}a number from 1 to {width}.")


def _likeliest_pair(name: str, body: list[Sequence[str]], columns: range, roles: Mapping[str, int]) -> dict[str, int]:
    """The first two columns of words, unless two others are much more alike."""
    filled = [c for c in columns[:20] if any(cell_at(cells, c) for cells in body)]
    free = [c for c in filled if c not in roles.values()] or [c for c in filled if c == roles.get("gloss")]
    wordy = [c for c in free if 2 * sum(bool(NUMBER.fullmatch(cell_at(cells, c))) for cells in body) < len(body)]
    if "stem" in roles or "output" in roles:
        pairs = [(roles.get("stem", c), roles.get("output", c)) for c in wordy or free]
    else:
        pairs = list(combinations(wordy if len(wordy) > 1 else free, 2))
    if not pairs:
        raise InputError(f"{name} has no column left for the stems or the outputs. It needs one for each.")
    if len(pairs) > 1:
        scores = [fmean(likeness(cell_at(cells, a), cell_at(cells, b)) for cells in body) for a, b in pairs]
        pairs = [pair for pair, score in zip(pairs, scores, strict=True) if score >= max(scores) - 0.25]
    return {"stem": pairs[0][0], "output": pairs[0][1]}
