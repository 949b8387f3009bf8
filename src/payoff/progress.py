"""A progress bar, drawn only where a person is watching: on a terminal's standard error, or in a notebook."""

import html
import importlib
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

# Called with what is happening now, and the share of the whole job that is done.
Progress = Callable[[str, float], None]
_SECONDS_BETWEEN_DRAWINGS = 0.1


def silent(doing: str, done: float) -> None:
    """The progress of a job that nobody watches."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that fills the bar from `start` to `end`."""
    return lambda doing, done: progress(doing, start + (end - start) * done)


def progress_bar() -> AbstractContextManager[Progress]:
    if type(sys.stderr).__module__.startswith("ipykernel."):
        return _in_notebook()
    return _in_terminal() if sys.stderr.isatty() else nullcontext(silent)


@contextmanager
def _in_notebook() -> Iterator[Progress]:
    """Not rich's bar, which needs ipywidgets there."""
    nothing = {"text/plain": ""}
    output = importlib.import_module("IPython.display").display(nothing, raw=True, display_id=True)
    drawn_at, drawn = 0.0, ""

    def draw(doing: str, done: float) -> None:
        nonlocal drawn_at, drawn
        if doing != drawn or time.monotonic() - drawn_at > _SECONDS_BETWEEN_DRAWINGS:
            drawn_at, drawn = time.monotonic(), doing
            output.update({"text/html": f'<progress value="{done:.3f}"></progress> {html.escape(doing)}'}, raw=True)

    try:
        yield draw
    finally:
        output.update(nothing, raw=True)


@contextmanager
def _in_terminal() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda doing, done: bar.update(task, description=doing, completed=done)
