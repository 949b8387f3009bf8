"""Names for the kinds of NumPy array that pass between layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy's stubs lose the type of much arithmetic (a weighted bincount is "integer"), so this one only documents.
Floats = NDArray[Any]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
