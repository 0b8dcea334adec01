"""`tprnet generate`."""

from typing import Any

import click

from tprnet.commands import outputs
from tprnet.commands.terminal import say


@click.command()
@click.argument("name", metavar="PATTERN")
@click.option("-n", "--pairs", type=click.IntRange(min=1), default=100, show_default=True)
@click.option("-o", "--out", metavar="FILE.tsv", help="[default: standard output]")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--inventory", "size", type=int, default=26, show_default=True, help="The number of segments.")
@click.option("--min-length", type=int, default=3, show_default=True)
@click.option("--max-length", type=int, default=9, show_default=True)
@click.option("--complex-onsets/--simple-onsets", default=True)
@click.option("--complex-codas/--simple-codas", default=True)
@outputs.force
def generate(name: str, pairs: int, out: str | None, force: bool, seed: int, **language: Any) -> None:
    """Write a corpus of random stems, with their outputs under PATTERN.

    \b
    PATTERN is total, initial-cv, heavy-syllable, foot, two-syllables, wrong-sided,
    final-syllable, internal, echo, infix, affix-and-copy, or first-K[-wrong-sided].
    """
    from tprnet.files.writing import write_atomically
    from tprnet.transducers import Language, pattern

    corpus = pattern(name).corpus(pairs, Language(**language), seed)
    text = "\n".join(["stem\toutput", *(f"{stem}\t{output}" for stem, output in corpus)])
    if out:
        # Nothing tells a generated corpus from a user's own, so only the very same one is replaced unasked.
        outputs.check_output(out, [], force, f"{text}\n".encode().__eq__, "this corpus")
        write_atomically(out, text + "\n")
    else:
        say(text)
