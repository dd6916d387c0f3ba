"""Principal coordinates analysis (classical scaling), without a correction for negative axes."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

AXES = 10
LANCZOS_FROM = 400  # samples; below this, finding every eigenvalue is as quick
NEGLIGIBLE = 1e-10  # an eigenvalue's share that is only rounding


@dataclass(frozen=True)
class Ordination:
    eigenvalues: np.ndarray  # positive and falling
    shares: np.ndarray  # of the sum of all eigenvalues, negative ones included
    scores: np.ndarray  # samples × axes; on each axis, the score farthest from zero is positive


def pcoa(distances: np.ndarray) -> Ordination:
    """The first `AXES` principal coordinates of a square matrix, or as many as are real."""
    gower = np.square(distances)
    means = gower.mean(axis=0)
    gower -= means
    gower -= (means - means.mean())[:, None]
    gower *= -0.5
    total = np.trace(gower)
    eigenvalues, vectors = _leading(gower) if total else (np.zeros(0), gower[:, :0])
    real = eigenvalues > total * NEGLIGIBLE
    eigenvalues, vectors = eigenvalues[real], vectors[:, real]
    farthest = vectors[np.abs(vectors).argmax(axis=0), np.arange(len(eigenvalues))]
    scores = vectors * np.sign(farthest) * np.sqrt(eigenvalues)
    return Ordination(eigenvalues, eigenvalues / total, scores)


def _leading(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(symmetric) < LANCZOS_FROM:
        values, vectors = np.linalg.eigh(symmetric)
    else:
        values, vectors = _lanczos(symmetric)
    order = np.argsort(-values)[:AXES]
    return values[order], vectors[:, order]


def _lanczos(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Memory bounds its products, so they read only half of the matrix."""
    from scipy.linalg import blas
    from scipy.sparse import linalg

    symv: Any = blas.get_blas_funcs("symv")
    as_operator: Any = linalg.LinearOperator
    operator = as_operator(symmetric.shape, partial(symv, 1.0, symmetric.T), dtype=float)
    start = np.random.default_rng(0).normal(size=len(symmetric))
    options: dict[str, Any] = {"which": "LA", "v0": start, "ncv": 4 * AXES, "tol": NEGLIGIBLE}
    values, vectors = linalg.eigsh(operator, AXES, **options)
    return values, vectors
