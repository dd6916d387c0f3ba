"""The SVM as a scikit-learn estimator. No command imports this, so none waits for scikit-learn."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .array_types import Floats, Ints
from .kernels import KERNELS, Kernel
from .svm import fit_svm

_validated: Any = validate_data


class SupportVectorClassifier(ClassifierMixin, BaseEstimator):
    """One-against-one SVM with a linear, polynomial, rbf or sigmoid kernel (see `Kernel`)."""

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        gamma: float = 1.0,
        degree: int = 3,
        theta: float = 0.0,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.theta = theta

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.kernel not in KERNELS:
            raise ValueError(f"kernel must be one of {KERNELS}; got {self.kernel!r}.")
        if not (0 < self.C < np.inf and 0 < self.gamma < np.inf):
            raise ValueError(f"C and gamma must be positive; got {self.C!r} and {self.gamma!r}.")
        values, labels = _validated(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("At least two classes are needed; got one class.")
        kernel = Kernel(self.kernel, self.gamma, self.degree, self.theta)
        self.machine_ = fit_svm(values, classes, kernel, self.C)
        if not self.machine_.converged:
            warnings.warn(f"No convergence at C = {self.C:g}.", ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        predicted = self._classify(X)[0]
        return self.classes_[predicted]

    def decision_function(self, X: ArrayLike) -> Floats:
        """For two classes, the second's margin. For more, a score each, highest for the winner."""
        predicted, margins = self._classify(X)
        if len(self.classes_) == 2:
            return margins[:, 1]
        return np.tanh(margins) / 3 + np.eye(len(self.classes_))[predicted]

    def _classify(self, X: ArrayLike) -> tuple[Ints, Floats]:
        check_is_fitted(self)
        return self.machine_.classify(_validated(self, X, dtype=np.float64, reset=False))
