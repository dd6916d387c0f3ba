import numpy as np
import pytest

from microprint.models.classify.samples import Samples


@pytest.fixture(scope="session")
def simulate():
    """Simulated relative abundances: classes, groups within them, replicates within those."""

    def make(*, classes=3, groups=18, replicates=3, features=20, effect=0.6, markers=1, seed=0):
        rng = np.random.default_rng(seed)
        labels = np.arange(groups) % classes
        logs = effect * rng.normal(size=(classes, features))[labels]
        logs += 0.6 * rng.normal(size=(groups, features))
        logs = logs.repeat(replicates, axis=0)
        values = np.exp(logs + 0.2 * rng.normal(size=logs.shape))
        return Samples(
            values / values.sum(axis=1, keepdims=True),
            labels.repeat(replicates),
            np.arange(groups).repeat(replicates),
            np.arange(features) * markers // features,
            abundances=True,
        )

    return make
