"""Load the large libraries quickly, by means that are safe only in a process of our own."""

import gc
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


def preload(*, boosts: bool) -> None:
    if "polars" in sys.modules:
        # Another program has called the command line's code, and the process is not ours.
        return
    # Imports make many objects and little garbage, so the collector is kept off them.
    gc.disable()
    importlib.import_module("numpy")
    importlib.import_module("polars")
    if boosts:
        _load_catboost()
    gc.freeze()
    gc.enable()


def _load_catboost() -> None:
    """Without pandas, SciPy and IPython, which take twenty times as long as it does."""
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
