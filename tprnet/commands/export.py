"""`tprnet export`."""

import sys

import click

from tprnet.commands import options, outputs
from tprnet.commands.terminal import say
from tprnet.errors import printable

# How each format's files begin. One that was edited below that is still of its kind.
_OPENINGS = {
    "foma": "# Written by tprnet",
    "lexc": "! Written by tprnet",
    "flex": "Natural classes (Grammar >",
    "latex": "% Paste this into a document",
    "markdown": "<!-- Written by tprnet",
}


@click.command()
@click.argument("model")
@click.option("--to", required=True, type=click.Choice(list(_OPENINGS)), help="flex is for FieldWorks.")
@click.option("--stems", metavar="FILE", help="The stems to list, for lexc and for what is not finite-state.")
@click.option("-o", "--out", metavar="FILE", help="Write it there, and not to standard output.")
@options.encoding
@outputs.force
def export(model: str, to: str, stems: str | None, out: str | None, encoding: str | None, force: bool) -> None:
    """Write MODEL's analysis for foma, FieldWorks or a paper."""
    from tprnet.files.writing import write_atomically

    if out:
        outputs.check_output(
            out, [model, stems], force, lambda old: old.startswith(_OPENINGS[to].encode()), f"a {to} export"
        )
    net = options.net_class().load(model)
    text = net.describe().export(to, stems and options.lexicon(net, stems, encoding))
    if out:
        write_atomically(out, text, net.training_pairs.permissions)
        say(f"Wrote {out}.")
    else:
        sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
