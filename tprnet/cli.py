"""The `tprnet` command. Each subcommand imports torch only when it runs."""

import io
import os
import sys
import warnings

import click

from tprnet import __version__
from tprnet.commands import discover, export, generate, inspecting, predict, training
from tprnet.commands.terminal import note
from tprnet.errors import TprnetError, TprnetWarning


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tprnet", message="%(prog)s %(version)s")
def commands() -> None:
    """Learn reduplication from pairs of stem and output. Try: tprnet fit ilokano"""


for command in (
    discover.discover,
    training.fit,
    predict.predict,
    training.evaluate,
    inspecting.describe,
    inspecting.explain,
    inspecting.parse,
    inspecting.report,
    export.export,
    generate.generate,
):
    commands.add_command(command)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Text in and out is UTF-8 whatever the locale, and tprnet's errors have no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("always", TprnetWarning)
        warnings.showwarning = lambda message, *_, **__: note(str(message))
        try:
            commands.main(arguments, prog_name="tprnet")  # ends quietly on Ctrl-C and on a closed pipe
        except (TprnetError, OSError) as error:
            if isinstance(error, OSError):  # standard output is full; Python must not try it again on exit
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            note(str(error), kind="Error")
            sys.exit(1)
