"""`tprnet fit` and `tprnet evaluate`."""

import os
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tprnet.commands import options
from tprnet.commands.terminal import note, say, say_json
from tprnet.errors import InputError, quietly

if TYPE_CHECKING:
    from tprnet.forms.corpus import Corpus
    from tprnet.forms.inventory import Inventory
    from tprnet.net import ReduplicationNet


@click.command()
@click.argument("data")
@click.option("-o", "--out", metavar="MODEL", help="Where to save the model. [default: DATA's name, with .json]")
@click.option("--check/--no-check", default=True, help="Report accuracy from a second fit on 3/4 of the stems.")
@options.as_json
@options.learning
@options.reading
def fit(data: str, out: str | None, check: bool, as_json: bool, seed: int, recipe: str, **given: Any) -> None:
    """Learn from DATA, say what was learned, and save the model.

    DATA is a TSV, CSV or xlsx file, - for standard input, or a bundled corpus: english, english-shm,
    bengali, amele or ilokano.
    """
    settings = {name: given.pop(name) for name in options.SETTINGS}
    if out:
        options.check_output(out, [data, *settings.values()])
    corpus = options.read_data(data, **given)
    net = options.net_class()(**settings)
    from tprnet.analysis.analysis import NO_PATTERN
    from tprnet.analysis.evaluation import can_hold_out

    with quietly():  # the analysis lists the exceptions
        net.fit(corpus, seed, recipe=recipe)
    _warn_of_doubts(net.training_pairs, net.inventory)
    if not net.model.grammar.has_pattern:
        raise InputError(
            f"{NO_PATTERN} Check the columns of {corpus.source}. {' '.join(corpus.notes)} No model was saved."
        )
    path = _save(net, out, data)
    analysis = net.describe()
    if not as_json:
        say(f"{_summary(corpus, net)}\n\n{analysis}\n")
    held_out = net.held_out() if check and can_hold_out(net.training_pairs) else None
    if as_json:
        say_json(
            {
                "read": _summary(corpus, net),
                "model": path,
                "held_out": held_out and held_out.to_dict(),
                **analysis.to_dict(),
            }
        )
        return
    if check:
        say(str(held_out or "There are too few stems to hold any out, so accuracy was not measured."))
    say(f"Saved the model as {path}.")


@click.command()
@click.argument("data")
@click.option("--folds", type=click.IntRange(min=2), help="Folds of the cross-validation. [default: 4]")
@click.option("--model", help="Score this saved model instead.")
@click.option("--grammar", metavar="FILE", help="Also score your own analysis, written as JSON.")
@options.as_json
@options.learning
@options.reading
def evaluate(
    data: str,
    folds: int | None,
    model: str | None,
    grammar: str | None,
    as_json: bool,
    seed: int,
    recipe: str,
    **given: Any,
) -> None:
    """Measure accuracy on DATA, by cross-validation or with a saved model."""
    settings = {name: given.pop(name) for name in options.SETTINGS}
    if model and (folds or recipe != "default" or any(settings.values())):
        raise click.UsageError(
            "A saved --model is already fitted: leave out --folds, --recipe and the segment options."
        )
    corpus, net_class = options.read_data(data, **given), options.net_class()
    from tprnet.analysis import evaluation
    from tprnet.forms.dataset import prepare

    net = net_class.load(model) if model else net_class(**settings)
    own = (
        net_class.from_grammar(grammar, corpus, inventory=net.inventory if model else net.settings) if grammar else None
    )
    if model:
        result = evaluation.evaluate(net, corpus)
    else:
        _warn_of_doubts(corpus, prepare(corpus, net.settings).inventory)
        result = evaluation.held_out(
            lambda train: net.blank().fit(train, seed, recipe=recipe), corpus, seed, folds or 4
        )
    hypothesis = own and evaluation.evaluate(own, corpus, f"Accuracy of {grammar}", count_seen=False)
    if as_json:
        say_json({**result.to_dict(), "hypothesis": hypothesis and hypothesis.to_dict()})
    else:
        say("\n".join(map(str, filter(None, [result, hypothesis]))))


def _warn_of_doubts(corpus: "Corpus", inventory: "Inventory") -> None:
    from tprnet.forms.checks import doubts

    for doubt in doubts(corpus, inventory):
        note(doubt, kind="Warning")


def _save(net: "ReduplicationNet", out: str | None, data: str) -> str:
    """Without -o, no file is ever replaced: the model takes the first name that is free, or that already holds it."""
    from tprnet.model.storage import as_text

    if out is None:
        name = "model" if data == "-" else Path(data).stem
        for out in (f"{name}{f'-{number}' if number > 1 else ''}.json" for number in count(1)):
            if not os.path.lexists(out):
                break
            if os.path.isfile(out) and Path(out).read_bytes() == as_text(net.model, net.settings, net.roles).encode(
                "utf-8", "replace"
            ):
                return out
    assert out is not None
    net.save(out)
    return out


def _summary(corpus: "Corpus", net: "ReduplicationNet") -> str:
    from tprnet.forms.display import counted, some

    inventory = net.inventory
    lines = [" ".join([f"{corpus.source}: {counted(len(corpus), 'pair')}.", *corpus.notes])]
    if left_out := len(corpus) - len(net.training_pairs):
        lines.append(f"  Left out: {counted(left_out, 'pair')} with a count of 0.")
    for kind in ("consonant", "vowel", "mark"):
        found = [segment.replace(" ", "␣") for segment in inventory.of_class(kind)]
        lines.append(f"  {kind + 's:':12}{some(found[:80], len(found), ' ') or 'none'}")
    if "y" in inventory.segments and "y" not in net.settings.classes:
        other = "vowels" if inventory.class_of("y") == "consonant" else "consonants"
        lines.append(f"  y counts as a {inventory.class_of('y')}; --{other} y changes that.")
    return "\n".join(lines)
