"""Load CatBoost without the libraries that a command line has no use for, which take three times as long as it does."""

import importlib
import sys
from types import ModuleType
from typing import Any

# CatBoost only asks whether its input is one of these classes, and we give it arrays.
_CLASSES = {
    "pandas": ["DataFrame", "Series"],
    "scipy": [],
    "scipy.sparse": ["spmatrix", *(f"{form}_matrix" for form in ("bsr", "coo", "csc", "csr", "dia", "dok", "lil"))],
}


class _StandIn(ModuleType):
    """For anything but those classes, the real library is loaded after all."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        _withdraw_stand_ins()
        return getattr(importlib.import_module(self.__name__), name)


def load_catboost() -> None:
    # First, or it would keep the stand-ins for its own use.
    importlib.import_module("polars")
    stand_ins = {module: _StandIn(module) for module in _CLASSES}
    for module, classes in _CLASSES.items():
        vars(stand_ins[module]).update({name: type(name, (), {}) for name in classes})
    vars(stand_ins["scipy"])["sparse"] = stand_ins["scipy.sparse"]
    if not stand_ins.keys() & sys.modules.keys():
        sys.modules.update(stand_ins)
        # It does without its plots for notebooks, which load IPython.
        sys.modules["catboost.widget"] = None  # type: ignore[assignment]
    try:
        importlib.import_module("catboost")
    finally:
        _withdraw_stand_ins()


def _withdraw_stand_ins() -> None:
    for module in _CLASSES:
        if isinstance(sys.modules.get(module), _StandIn):
            del sys.modules[module]
