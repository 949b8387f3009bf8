"""The model that is serving, which follows its file."""

import os
from collections.abc import Callable
from pathlib import Path
from threading import Lock

from payoff.deploy.service.scorer import Scorer
from payoff.models.file import as_acting_model


class WatchedModel:
    def __init__(self, source: object, tell: Callable[[str], None]) -> None:
        self._path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
        if self._path and self._path.is_dir():
            self._path /= "model.payoff"
        self._tell, self._loading, self._seen = tell, Lock(), self._stamp()
        self._scorer = Scorer(as_acting_model(source))
        self.loads, self.is_stale = 1, False

    def current(self) -> Scorer:
        """The request that notices a new file loads it. The others go on with the old model meanwhile."""
        if self._stamp() != self._seen and self._loading.acquire(blocking=False):
            try:
                # Noted first, so that a file still being written is read again when it is whole.
                self._seen = self._stamp()
                self._scorer = Scorer(as_acting_model(self._path))
                self.loads, self.is_stale = self.loads + 1, False
                self._tell("Now serving the new model file.")
            # Whatever is wrong with the new file, the request in hand must not pay for it.
            except Exception as error:
                self.is_stale = True
                self._tell(f"Still serving the old model: {error}")
            finally:
                self._loading.release()
        return self._scorer

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            facts = self._path.stat() if self._path else None
        except OSError:
            return None
        return facts and (facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
