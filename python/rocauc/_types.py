"""Type aliases of the public signatures."""

from typing import Any, Literal, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
#: A list, a NumPy array, a pandas, polars or Arrow column or table, or a tensor. These share
#: no static type.
ArrayLike: TypeAlias = Any
Label: TypeAlias = Any
Threads: TypeAlias = int | Literal["all"]
Average: TypeAlias = Literal["macro", "weighted", "micro", "samples"]
WeightsAre: TypeAlias = Literal["counts", "sampling"]
Alternative: TypeAlias = Literal["two-sided", "greater", "less"]
TestMethod: TypeAlias = Literal["robust", "delong"]
