from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

from microprint.models.transcripts import geometry, hmsvm, levels, states
from microprint.transforms.tracks.intergenic import intergenic
from microprint.transforms.tracks.svr import smooth


def joint(features, path):
    path = np.array(path)
    return np.append(path @ features, np.bincount(2 * path[:-1] + path[1:], minlength=4))


def flat(weights):
    return np.append(weights.emission, weights.transition)


@pytest.mark.parametrize("length", [1, 2, 5, 9])
def test_viterbi_matches_brute_force(length):
    random = np.random.default_rng(length)
    for _ in range(15):
        features = random.normal(size=(length, 3)).astype(np.float32)
        weights = hmsvm.Weights(random.normal(size=3), random.normal(size=(2, 2)))
        best = max(product((0, 1), repeat=length), key=lambda p: joint(features, p) @ flat(weights))
        assert tuple(hmsvm.decode(weights, features, np.array([[0, length]]))) == best


@pytest.mark.parametrize(("cost", "losses"), [(1.0, (1.0, 1.0)), (20.0, (0.5, 2.0))])
def test_training_reaches_a_generic_solvers_optimum(cost, losses):
    labels = np.array([0, 0, 1, 1, 1, 1, 1, 0, 0, 1, 0, 0], np.int8)
    noise = np.random.default_rng(0).normal(size=(12, 2))
    features = (noise + labels[:, None] * [1, 0]).astype(np.float32)
    spans = np.array([[0, 4], [4, 8], [8, 12]])
    margins, loss, owner = [], [], []
    for (i, (a, b)), path in product(enumerate(spans), product((0, 1), repeat=4)):
        margins.append(joint(features[a:b], labels[a:b]) - joint(features[a:b], path))
        loss.append(np.take(losses, labels[a:b]) @ (labels[a:b] != path))
        owner.append(i)
    margins, loss = np.array(margins), np.array(loss)
    best = minimize(
        lambda x: x[:6] @ x[:6] / 2 + cost * x[6:].mean(),
        np.zeros(9),
        constraints={"type": "ineq", "fun": lambda x: margins @ x[:6] + x[6:][owner] - loss},
        method="SLSQP",
        tol=1e-10,
    )
    ours = flat(hmsvm.train(features, labels, spans, cost=cost, passes=30_000, losses=losses))
    slack = (loss - margins @ ours).reshape(3, -1).max(axis=1)
    assert ours @ ours / 2 + cost * slack.mean() == pytest.approx(best.fun, rel=2e-3)
    assert ours == pytest.approx(best.x[:6], abs=0.02)


def test_evidence_matches_the_sum_over_all_paths():
    height = np.array([0.3, 1.9, 2.5, -0.4, 1.1])
    fitted = levels.Levels(np.array([0.0, 1.0, 3.0]), np.array([0.5, 0.2, 0.3]), 0.2)
    change, entry = 0.2 * levels.LEVEL_CHANGE, np.array([0, 0.4, 0.6])
    move = np.diag([0.8, 0.8 - change, 0.8 - change]) + np.outer([0.2, change, change], entry)
    move[1:, 0] = 0.2
    mass = np.zeros((5, 3))
    for path in map(np.array, product(range(3), repeat=5)):
        chance = (fitted.share @ move)[path[0]] * move[path[:-1], path[1:]].prod()
        mass[range(5), path] += chance * np.exp(-0.5 * ((height - fitted.height[path]) ** 2).sum())
    expected = 1 - 2 * mass[:, 0] / mass.sum(axis=1)
    assert levels.evidence(height, 1.0, fitted, np.array([[0, 5]])) == pytest.approx(
        expected, abs=1e-3
    )


def test_slopes_are_weighted_by_the_usual_step_at_their_spacing():
    axis, height = np.array([0, 10, 30, 40, 60, 70]), np.array([0.0, 1, 5, 2, 2, 4])
    out = np.zeros((6, len(geometry.NAMES)))
    geometry.geometry(axis, height, np.array([[0, 6]]), out)
    slopes = [1 / 10 * 1 / 2, 4 / 20 * 4 / 2, -3 / 10 * 3 / 2, 0]
    assert out[2] == pytest.approx([1, 0, 1, 5, 2, 2, *slopes])


def test_short_segments_take_their_neighbours_state():
    before = np.array([int(c) for c in "0111100111100001110000" + "1111"], bool)
    after = states.flip_short(before, np.array([[0, 22], [22, 26]]))
    assert "".join(map(str, after.astype(int))) == "0111111111100000000000" + "1111"


def test_screening_drops_wrong_labels_and_weak_transcripts_are_found():
    random = np.random.default_rng(1)
    axis = np.cumsum(random.integers(4, 21, 20_000))
    segments = np.arange(100, 20_000, 200)[:, None] + [0, 60]
    level = np.zeros(20_000)
    for first, last in segments[10:]:  # the first ten genes are silent
        level[first:last] = random.uniform(1, 8)
    signal, genes = level + random.normal(size=20_000), segments[:-10]  # the last ten are unknown
    profile = states.Profile(
        axis,
        signal,
        smooth(axis, signal, 48.0),
        np.array([[0, 20_000]]),
        genes,
        intergenic(axis, axis[genes]),
        np.ones(20_000, bool),
    )
    model, regions, expressed = states.learn(profile)
    kept = regions.kept[regions.label == 1]
    assert not kept[:10].any()
    assert kept[10:].mean() > 0.9
    assert np.mean(expressed != (level > 0)) < 0.01
    assert (states.label(profile, model) == expressed).all()
