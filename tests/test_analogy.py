"""Predicting one cell of a paradigm from the stem's others."""

import random

import pytest

from tests.conftest import DEVICES, fit
from tprnet import ReduplicationNet
from tprnet.forms.inventory import Inventory
from tprnet.grammar import Grammar
from tprnet.learning.analogy.analogies import find_analogies
from tprnet.transducers import Language

STEMS = Language(22, 4, 8, complex_onsets=False, complex_codas=False, onsetless=0).stems(160, seed=6)


def random_form(chance, longest):
    return tuple(chance.choices("ptkai", k=chance.randint(1, longest)))


def test_an_analogy_writes_what_its_rule_writes():
    chance, inventory, checked = random.Random(0), Inventory().extended("ptkai"), 0
    pairs = [(random_form(chance, 12), random_form(chance, 20)) for _ in range(300)]
    analogies, derives = find_analogies(pairs)
    assert derives.tolist() == [[analogy.apply(source) == target for analogy in analogies] for source, target in pairs]
    assert derives.any(axis=1).mean() > 0.8
    for analogy in analogies:
        for form, _ in pairs:
            if output := analogy.apply(form):
                assert Grammar((analogy.rule,)).spell(analogy.rule, form, inventory) == "".join(output)
                checked += 1
    assert checked > 1000
    for analogy, (form, output) in ((analogies[column], pairs[derives[:, column].argmax()]) for column in range(20)):
        assert ReduplicationNet.from_grammar(Grammar((analogy.rule,))).predict("".join(form)) == "".join(output)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (lambda s: "nag" + s, lambda s: "mag" + s[:2] + s),
        (lambda s: s[0] + "um" + s[1:], lambda s: s[0] + "in" + s[1] + s),
        (lambda s: s + "ta", lambda s: s + s[-2:] + " pa"),
    ],
)
def test_one_analogy_tells_copies_from_fixed_segments(source, target):
    analogies, derives = find_analogies([(tuple(source(stem)), tuple(target(stem))) for stem in STEMS[:30]])
    assert len(analogies) == 1
    assert derives.all()
    assert ["".join(analogies[0].apply(tuple(source(stem)))) for stem in STEMS[30:]] == list(map(target, STEMS[30:]))


@pytest.mark.parametrize("device", DEVICES)
def test_a_cell_takes_its_front_from_one_cell_and_its_back_from_another(device):
    """Whether a verb reduplicates in the plural, and which past suffix it has, are two arbitrary classes."""
    rows = [
        (stem, stem[: 2 * (plural and number % 2)] + stem + suffix, f"{tense};{'PL' if plural else 'SG'}")
        for number, stem in enumerate(STEMS[:72])
        for plural in (False, True)
        for tense, suffix in (("PRS", "o"), ("PST", ("ek", "im", "ut")[number % 3]))
    ]
    unseen = [row for row in rows[:48] if row[2] == "PST;PL"]
    net = ReduplicationNet().to(device).fit([row for row in rows if row not in unseen], seed=0)
    assert net.score(unseen) == 1


def test_a_class_that_copies_the_whole_stem_is_carried_too():
    """No analogy copies a stem of any length, so this rests on which rules go together."""
    rows = [
        (stem, stem * copies[number % 3] + suffix, tags)
        for number, stem in enumerate(STEMS[:60])
        for copies, suffix, tags in (((1, 2, 3), "ek", "V;PST"), ((2, 3, 1), "im", "V;FUT"))
    ]
    net = fit(rows[:90] + rows[90::2])
    assert net.score(rows[91::2]) == 1


def test_a_noun_gets_no_entry_for_a_verbs_cells():
    rows = [(stem, ("ma", "pu")[number % 2] + stem, "N;PL") for number, stem in enumerate(STEMS[:40])]
    for number, stem in enumerate(STEMS[38:80]):
        rows += [(stem, stem + ("ek", "im")[number % 2] + end, tags) for end, tags in (("a", "V;SG"), ("u", "V;PL"))]
    net = fit(rows[:-1])
    assert net.score(rows[-1:]) == 1
    assert not {entry.stem for entry in net.describe().grammar.lexicon} & set(STEMS[:38])


def test_exceptions_in_other_cells_do_not_bend_a_cell_that_has_none():
    chance, stems = random.Random(0), Language(22, 4, 8, False, False, 0).stems(400, seed=1)
    rows = [
        (stem, chance.choice(stems) if chance.random() < 0.12 else prefixes[number % 2] + stem, f"V;T{tag}")
        for tag, prefixes in enumerate([("na", "gi"), ("mo", "pu"), ("ke", "su"), ("bi", "la")])
        for number, stem in enumerate(stems[:80])
    ]
    lengthened = [(stem, f"{stem[:2]}ː{stem}", "V;PL") for stem in stems]
    assert fit(rows + lengthened[:70]).score(lengthened[100:]) == 1
