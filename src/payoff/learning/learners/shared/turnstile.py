"""Lets CatBoost fits run on several threads, and end one at a time while the others stand still.

CatBoost 1.2 keeps one interrupt handler for the whole process. A running fit tests it and then calls it, and an
ending fit clears it, so now and then a fit calls nothing and the process crashes.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Turnstile:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._moving = 0
        self._someone_is_leaving = False

    @contextmanager
    def visit(self) -> Iterator[Callable[[bool], None]]:
        """Gives `pause(is_last)`, to be called between rounds. After the last, nobody else moves until the exit."""
        is_leaving = False

        def pause(is_last: bool) -> None:
            nonlocal is_leaving
            with self._changed:
                self._moving -= 1
                self._changed.notify_all()
                self._changed.wait_for(lambda: not self._someone_is_leaving)
                if is_last:
                    is_leaving = self._someone_is_leaving = True
                    self._changed.wait_for(lambda: not self._moving)
                else:
                    self._moving += 1

        with self._changed:
            self._changed.wait_for(lambda: not self._someone_is_leaving)
            self._moving += 1
        try:
            yield pause
        finally:
            with self._changed:
                if is_leaving:
                    self._someone_is_leaving = False
                else:
                    self._moving -= 1
                self._changed.notify_all()


# One for the process, as the handler is.
CATBOOST = Turnstile()
