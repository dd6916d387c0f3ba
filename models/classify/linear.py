"""Small pieces of linear algebra on samples in rows."""

import numpy as np

from .array_types import Floats


def squared_norms(values: Floats) -> Floats:
    return np.einsum("ij,ij->i", values, values)


def coordinates(gram: Floats) -> Floats:
    """Rows with these dot products, in as many dimensions as there are rows."""
    jitter = 1e-10 * gram.diagonal().max() or 1.0
    return np.linalg.cholesky(gram + jitter * np.eye(len(gram))).astype(np.float64)


def spread(matrix: Floats) -> float:
    """Mean squared distance from the centroid in a kernel's space; 1 if the samples coincide."""
    size = float(matrix.diagonal().mean())
    variance = abs(size - float(matrix.mean()))
    return variance if variance > 1e-12 * abs(size) else 1.0
