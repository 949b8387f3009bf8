"""Load CatBoost without pandas, which takes a third of a second and which a command line has no use for."""

import importlib
import sys
from types import ModuleType
from typing import Any


class _Deferred(ModuleType):
    """CatBoost asks whether its input is one of these two classes. For anything else, pandas is loaded after all."""

    DataFrame, Series = type("DataFrame", (), {}), type("Series", (), {})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        self.withdraw()
        return getattr(importlib.import_module("pandas"), name)

    def withdraw(self) -> None:
        if sys.modules.get("pandas") is self:
            del sys.modules["pandas"]


def load_catboost() -> None:
    # First, or it would keep the stand-in for its own use.
    importlib.import_module("polars")
    deferred = _Deferred("pandas")
    sys.modules.setdefault("pandas", deferred)
    try:
        importlib.import_module("catboost")
    finally:
        deferred.withdraw()
