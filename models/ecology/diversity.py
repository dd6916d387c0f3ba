"""Diversity within samples."""

import numpy as np


def diversity(abundances: np.ndarray) -> dict[str, np.ndarray]:
    """Each row's indices, named as in the table `diversity`; NaN where one is undefined."""
    count = len(abundances)
    sample, feature = np.nonzero(abundances)
    shares = abundances[sample, feature] / abundances.sum(axis=1)[sample]
    richness = np.bincount(sample, minlength=count)
    shannon = np.bincount(sample, -shares * np.log(shares), count)
    dominance = np.bincount(sample, shares**2, count)
    shannon, dominance = (np.where(richness > 0, sums, np.nan) for sums in (shannon, dominance))
    return {
        "richness": richness,
        "shannon": shannon,
        "simpson": np.maximum(1 - dominance, 0),
        "inverse_simpson": 1 / dominance,
        "evenness": np.minimum(shannon / np.log(np.where(richness > 1, richness, np.nan)), 1),
    }
