"""Each page's examples run in order, in one empty folder.

A `console` block's commands must print what it shows, where `...` stands for anything. A `python` block is a
doctest. A block that follows `<!-- file: NAME -->` is written to that file.
"""

import doctest
import re
import shlex
from pathlib import Path

import click
import pytest

from tests.conftest import tprnet
from tprnet import ReduplicationNet
from tprnet.cli import commands

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)```", re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, here):
    text, names = page.read_text(encoding="utf-8"), {}
    for file, language, body in BLOCK.findall(text):
        if file:
            (here / file).write_text(body, encoding="utf-8")
        elif language == "console":
            for command, shown in re.findall(r"^\$ tprnet (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                _, out, err = tprnet(*shlex.split(command))
                assert doctest.OutputChecker().check_output(shown, out + err, FLAGS), f"{command}\n{out}{err}"
        elif language == "python":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
            assert doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False) == (0, body.count(">>> "))
            names = test.globs
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_reference_names_every_command_option_and_method():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    options = [p for command in commands.commands.values() for p in command.params if isinstance(p, click.Option)]
    methods = [name for name in vars(ReduplicationNet) if not name.startswith("_") and name != "model"]
    names = [*(f"tprnet {name}" for name in commands.commands), *(option.opts[0] for option in options), *methods]
    assert [name for name in names if name not in reference] == []
