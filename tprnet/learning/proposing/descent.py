"""The Adagrad loop, and what surrounds a fit: threads, gradients and a progress bar."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adagrad import adagrad  # the class would import torch._dynamo, which takes a second

_SLOW = 1.0  # seconds before a progress bar appears
_LOCK, _threads = threading.Lock(), list[int]()
_inside = ContextVar("steady", default=False)


def descend(
    parameters: Sequence[Tensor], loss: Callable[[int], Tensor], steps: int, rate: float, accumulator: float
) -> Iterator[int]:
    """Minimise `loss(step)`, yielding the number of steps taken after each, so that the caller can stop."""
    parameters = [parameter for parameter in parameters if parameter.numel()]
    sums = [torch.full_like(parameter, accumulator) for parameter in parameters]
    counts = [torch.zeros(()) for _ in parameters]
    for step in range(steps):
        with torch.enable_grad():
            gradients = list(torch.autograd.grad(loss(step), parameters, materialize_grads=True))
        with torch.no_grad():
            adagrad(parameters, gradients, sums, counts, lr=rate, weight_decay=0, lr_decay=0, eps=1e-10, maximize=False)
        yield step + 1


@contextlib.contextmanager
def steady() -> Iterator[None]:
    """Arithmetic that gives the same numbers whatever the caller has set: one thread, no autocast, no traps.

    These tensors are too small to gain from threads, and one thread sums in one order.
    """
    if _inside.get():
        yield
        return
    token = _inside.set(True)
    with _LOCK:  # a new thread inherits the count that another has set, so the first to come remembers it for all
        _threads.append(_threads[0] if _threads else torch.get_num_threads())
        torch.get_num_threads()  # torch sets a thread's count when it is first asked for
        torch.set_num_threads(1)
    try:
        with contextlib.ExitStack() as stack, np.errstate(all="warn", under="ignore"):
            for device in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
                stack.enter_context(torch.autocast(device, enabled=False))
            yield
    finally:
        _inside.reset(token)
        with _LOCK:
            torch.set_num_threads(_threads.pop())


class Progress(contextlib.AbstractContextManager["Progress"]):
    """Counts training steps and moves on standard error once a fit is slow. `show=None` means on a terminal only."""

    def __init__(self, show: bool | None, total: int | None = None) -> None:
        self.show, self.total, self.steps, self.started = show, total, 0, time.monotonic()
        self.bar: Any = None

    def step(self) -> None:
        self.steps += 1
        if self.bar is not None:
            self.bar.update()
        elif self.show is not False and time.monotonic() - self.started >= _SLOW:
            from tqdm import tqdm

            disable = False if self.show else None
            self.bar = tqdm(None, "learning", self.total, False, initial=self.steps, unit=" steps", disable=disable)

    def __exit__(self, *_: object) -> None:
        if self.bar is not None:
            self.bar.close()
