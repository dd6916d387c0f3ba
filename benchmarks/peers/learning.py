"""Plain scikit-learn scripts on every core. They search far fewer candidates than we do.

Each reads the matrix of our feature run, as `export` wrote it, and samples.csv.
"""

import pickle
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from joblib import parallel_config
from sklearn.feature_selection import RFECV
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

parallel_config(backend="threading", n_jobs=-1)  # LIBSVM frees the GIL, and threads start at once

WIDE = pl.read_parquet("export/matrices/features/matrix.parquet").drop("sample")
SAMPLES = pl.read_csv("samples.csv")
LABELS = SAMPLES["soil" if "soil" in SAMPLES.columns else "isolate"].to_numpy()
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
COSTS = [1, 4, 16, 64, 256]


def _plot_folds(rows: np.ndarray | slice, folds: int) -> list:
    plots = SAMPLES["plot"].to_numpy()[rows]
    return list(GroupKFold(folds).split(plots, groups=plots))


def _tuned(values: np.ndarray, rows: np.ndarray | slice) -> GridSearchCV:
    """An RBF SVM on square roots, with C chosen by five folds of plots."""
    search = GridSearchCV(SVC(), {"C": COSTS}, cv=_plot_folds(rows, 5))
    return search.fit(values[rows], LABELS[rows])


def _nested(values: np.ndarray, folds: int) -> list[float]:
    splits = _plot_folds(slice(None), folds)
    return [_tuned(values, known).score(values[held], LABELS[held]) for known, held in splits]


def train_profiles() -> None:
    values = np.sqrt(WIDE.to_numpy())
    print(_nested(values, 10), _tuned(values, slice(None)))


def tune() -> None:
    grid = {"C": 2.0 ** np.arange(0, 9, 4), "gamma": 2.0 ** np.arange(0, 5, 4)}
    search = GridSearchCV(SVC(), grid, cv=_plot_folds(slice(None), 5), refit=False)
    print(search.fit(WIDE.to_numpy(), LABELS).best_score_)


def compare_markers() -> None:
    markers = np.array([name.split(":")[0] for name in WIDE.columns])
    values, names = np.sqrt(WIDE.to_numpy()), set(markers)
    for chosen in (each for size in range(len(names)) for each in combinations(names, size + 1)):
        print(chosen, _nested(values[:, np.isin(markers, chosen)], 3))


def train_arrays() -> None:
    """Nested 3 × 3 folds over the C of a linear SVM."""
    values, search = WIDE.to_numpy(), GridSearchCV(SVC(kernel="linear"), {"C": COSTS}, cv=FOLDS)
    print(np.mean(cross_val_predict(search, values, LABELS, cv=FOLDS) == LABELS))
    search.fit(values, LABELS)


def fit() -> None:
    """Not timed: the model that `predict` loads."""
    Path("model.pickle").write_bytes(pickle.dumps(SVC().fit(WIDE.to_numpy(), LABELS)))


def predict() -> None:
    found = pickle.loads(Path("model.pickle").read_bytes()).predict(WIDE.to_numpy())
    SAMPLES.select("sample", predicted=pl.Series(list(found))).write_parquet("predicted.parquet")


def rank_features() -> None:
    """Ten rounds, and no nesting."""
    print(RFECV(SVC(kernel="linear"), step=0.1, cv=FOLDS).fit(WIDE.to_numpy(), LABELS).n_features_)


def _averaged_scores(values: np.ndarray, known: np.ndarray, held: np.ndarray) -> list[float]:
    model, isolates = SVC(kernel="linear").fit(values[known], LABELS[known]), np.unique(LABELS)
    means = [values[held][LABELS[held] == isolate].mean(axis=0) for isolate in isolates]
    return [model.score(values[held], LABELS[held]), model.score(means, isolates)]


def ablate() -> None:
    raw = np.log2(pl.read_csv("matrix.csv").drop("probe").to_numpy().T + 1)
    for values in (raw, WIDE.to_numpy()):
        print([_averaged_scores(values, *fold) for fold in FOLDS.split(values, LABELS)])


def compare_replicates() -> None:
    values, rng = WIDE.to_numpy(), np.random.default_rng(0)
    arrays = np.arange(len(LABELS)).reshape(len(set(LABELS)), -1)
    for library in np.arange(1, arrays.shape[1]).repeat(4):
        known, held = np.hsplit(rng.permuted(arrays, axis=1), [library])
        print(library, _averaged_scores(values, known.ravel(), held.ravel()))
