"""`tprnet fit` and `tprnet evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tprnet.commands import options, outputs
from tprnet.commands.terminal import note, say, say_json
from tprnet.errors import InputError, quietly, shown

if TYPE_CHECKING:
    from tprnet.datasets.corpus import Corpus
    from tprnet.net import ReduplicationNet


@click.command()
@click.argument("data")
@click.option("-o", "--out", metavar="MODEL", help="Where to save the model. [default: DATA's name, with .json]")
@click.option("--check/--no-check", default=True, help="Report accuracy from a second fit on 3/4 of the stems.")
@outputs.force
@options.as_json
@options.learning
@options.reading
def fit(
    data: str, out: str | None, force: bool, check: bool, as_json: bool, seed: int, recipe: str, **given: Any
) -> None:
    """Learn from DATA, say what was learned, and save the model.

    DATA is a TSV, CSV or xlsx file, - for standard input, or a bundled corpus: english, english-shm,
    bengali, amele or ilokano.
    """
    settings = {name: given.pop(name) for name in options.SETTINGS}
    if out:
        outputs.check_output(out, [data, *settings.values()], force, outputs.is_model, "a tprnet model")
    corpus = options.read_data(data, **given)
    net = options.net_class()(**settings)
    from tprnet.analysis.analysis import NO_PATTERN
    from tprnet.analysis.evaluation import can_hold_out
    from tprnet.analysis.notes import fit_notes

    with quietly():  # the analysis lists the exceptions
        net.fit(corpus, seed, recipe=recipe)
    analysis = net.describe()
    for doubt in fit_notes(net.model, len(analysis.exceptions)):
        note(doubt, kind="Warning")
    if not net.model.grammar.has_pattern:
        raise InputError(
            f"{NO_PATTERN} Check the columns of {corpus.source}. {' '.join(corpus.notes)} No model was saved."
        )
    path = _save(net, out, data)
    if not as_json:
        say(f"{_summary(net)}\n\n{analysis}\n")
    held_out = net.held_out() if check and can_hold_out(net.training_pairs) else None
    if as_json:
        say_json(
            {
                "read": _summary(net),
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
    from tprnet.datasets.checks import doubts
    from tprnet.datasets.dataset import prepare

    net = net_class.load(model) if model else net_class(**settings)
    own = (
        net_class.from_grammar(grammar, corpus, inventory=net.inventory if model else net.settings) if grammar else None
    )
    if model:
        result = evaluation.evaluate(net.model, corpus)
    else:
        prepared = prepare(corpus, net.settings)
        corpus = prepared.corpus
        result = evaluation.held_out(
            lambda train: net.blank().fit(train, seed, recipe=recipe).model, corpus, seed, folds or 4
        )
        for doubt in doubts(corpus, prepared.inventory, not result.errors):
            note(doubt, kind="Warning")
    hypothesis = own and evaluation.evaluate(own.model, corpus, f"Accuracy of {grammar}", count_seen=False)
    bits = {}
    if own:
        with quietly():
            learned = net if model else net.blank().fit(corpus, seed, recipe=recipe)
        bits = {name: evaluation.bits(each.model, corpus) for name, each in (("hypothesis", own), ("learned", learned))}
    if as_json:
        scored = hypothesis and hypothesis.to_dict()
        say_json({"read": _how_read(corpus), **result.to_dict(), "hypothesis": scored, "bits": bits})
        return
    say("\n".join(map(str, filter(None, [_how_read(corpus), result, hypothesis]))))
    if bits:
        both = f"{bits['hypothesis']:,.0f} for {grammar}, {bits['learned']:,.0f} for the learned one"
        say(f"Bits of grammar and data, fewer being better: {both}.")


def _save(net: "ReduplicationNet", out: str | None, data: str) -> str:
    """Without -o, no file is ever replaced."""
    from tprnet.model.storage import as_text

    if out:
        net.save(out)
        return out
    text = as_text(net.model, net.settings, net.roles)
    return outputs.write_under_free_name(
        "model" if data == "-" else Path(data).stem, text, net.training_pairs.permissions
    )


def _how_read(corpus: "Corpus") -> str:
    from tprnet.forms.display import counted

    return shown("\n  ".join([f"{corpus.source}: {counted(len(corpus), 'pair')}.", *corpus.notes]))


def _summary(net: "ReduplicationNet") -> str:
    from tprnet.analysis.notes import found_digraphs
    from tprnet.forms.display import some

    inventory, lines = net.inventory, [_how_read(net.training_pairs)]
    for kind in ("consonant", "vowel", "mark"):
        found = [segment.replace(" ", "␣").replace("\u200c", "half-space") for segment in inventory.of_class(kind)]
        lines.append(f"  {kind + 's:':12}{some(found[:80], len(found), ' ') or 'none'}")
    if digraphs := found_digraphs(inventory, net.settings):
        lines.append(f"  Taken as single consonants: {' '.join(digraphs)}; --segments changes that.")
    if "y" in inventory.segments and "y" not in {*net.settings.classes, *net.settings.values}:
        other = "vowels" if inventory.class_of("y") == "consonant" else "consonants"
        lines.append(f"  y counts as a {inventory.class_of('y')}; --{other} y changes that.")
    return "\n".join(lines)
