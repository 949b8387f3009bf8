"""A progress bar on standard error, drawn only where a person is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Called with what is happening now, and the share of the whole job that is done.
Progress = Callable[[str, float], None]


def silent(doing: str, done: float) -> None:
    """The progress of a job that nobody watches."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that fills the bar from `start` to `end`."""
    return lambda doing, done: progress(doing, start + (end - start) * done)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return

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
