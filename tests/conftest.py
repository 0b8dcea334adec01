import contextlib
import functools
import io
from typing import NamedTuple

import pytest
import torch
from hypothesis import settings

from tprnet import ReduplicationNet, load_corpus
from tprnet.cli import main
from tprnet.errors import quietly

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]


def fit(pairs, seed=0, recipe="default", **settings):
    with quietly():
        return ReduplicationNet(**settings).fit(pairs, seed, recipe=recipe)


@functools.cache
def bundled(name):
    """A net fitted on all of a bundled corpus. Tests share it, so none may change it."""
    return fit(load_corpus(name))


class Result(NamedTuple):
    status: int
    out: str
    err: str


def tprnet(*arguments):
    """Run a command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as exit_:
        main(list(map(str, arguments)))
    return Result(exit_.value.code, out.getvalue(), err.getvalue())


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def model(here):
    bundled("ilokano").save("model.json")
    return here / "model.json"
