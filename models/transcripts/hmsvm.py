"""A two-state hidden Markov support vector machine (Altun et al. 2003).

State 0 is silent and state 1 is expressed. A path's score is the sum of `emission · features`
over its expressed probes, plus `transition[from, to]` for each step. Sequences are rows of
`spans`: half-open ranges of rows of `features`.
"""

from dataclasses import dataclass

import numpy as np

from ...transforms.compiled import compiled


@dataclass(frozen=True)
class Weights:
    emission: np.ndarray
    transition: np.ndarray


def decode(weights: Weights, features: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return the state of each probe on the best path through its span: 0 outside `spans`."""
    states = np.zeros(len(features), np.int8)
    flat = np.append(weights.emission, weights.transition)
    _decode_spans(features, flat, np.ascontiguousarray(spans), states)
    return states


def train(
    features: np.ndarray,
    labels: np.ndarray,
    spans: np.ndarray,
    *,
    cost: float,
    passes: int,
    precision: float = 0.0,
    losses: tuple[float, float] = (1.0, 1.0),
    seed: int = 0,
) -> Weights:
    """Minimize ½‖w‖² + (cost / n)·Σξ over n sequences, by block-coordinate Frank-Wolfe.

    The margin is the Hamming loss, in which a wrong probe counts `losses[its label]`. Training
    stops when the duality gap is under `cost * precision`, or after `passes` over the data.
    """
    random, spans = np.random.default_rng(seed), np.ascontiguousarray(spans)
    blocks = np.zeros((len(spans), features.shape[1] + 5))
    total, mean = np.zeros((2, blocks.shape[1]))
    for done in range(passes):
        order = random.permutation(len(spans))
        gap = _pass(
            features, labels, spans, order, np.array(losses), cost, blocks, total, mean, done
        )
        if gap <= cost * precision:
            break
    return Weights(mean[:-5], mean[-5:-1].reshape(2, 2))


@compiled(fastmath=True)
def _viterbi(scores: np.ndarray, transition: np.ndarray, states: np.ndarray) -> None:
    """Fill `states` with the best path. `transition` is the flattened 2 × 2 matrix."""
    off_off, off_on, on_off, on_on = transition[0], transition[1], transition[2], transition[3]
    silent, expressed = 0.0, scores[0]
    for t in range(1, len(scores)):
        stay_off, turn_on = silent + off_off, silent + off_on
        turn_off, stay_on = expressed + on_off, expressed + on_on
        states[t] = (turn_off > stay_off) + 2 * (stay_on > turn_on)  # a back pointer a bit
        silent, expressed = max(stay_off, turn_off), max(stay_on, turn_on) + scores[t]
    state = int(expressed > silent)
    for t in range(len(scores) - 1, -1, -1):
        states[t], state = state, (states[t] >> state) & 1


@compiled()
def _decode_spans(
    features: np.ndarray, weights: np.ndarray, spans: np.ndarray, states: np.ndarray
) -> None:
    for i in range(len(spans)):
        first, last = spans[i, 0], spans[i, 1]
        scores = _scores(features[first:last], weights)
        _viterbi(scores, weights[features.shape[1] :], states[first:last])


@compiled(fastmath=True)
def _scores(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each probe's score for being expressed. `weights` start with the emission's."""
    scores = np.empty(len(features))
    for t in range(len(features)):
        score = 0.0
        for k in range(features.shape[1]):
            score += features[t, k] * weights[k]
        scores[t] = score
    return scores


@compiled(fastmath=True)
def _worst_violation(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray, losses: np.ndarray
) -> np.ndarray:
    """Return Ψ(labels) - Ψ(path), then the loss, for the path that most violates the margin."""
    length, width = features.shape
    scores = _scores(features, weights)
    for t in range(length):
        scores[t] += -losses[1] if labels[t] else losses[0]
    path = np.zeros(length, np.int8)
    _viterbi(scores, weights[width:], path)
    corner = np.zeros(width + 5)
    for t in range(length):
        if path[t] != labels[t]:
            corner[-1] += losses[labels[t]]
            for k in range(width):
                corner[k] += (labels[t] - path[t]) * features[t, k]
        if t and (path[t] != labels[t] or path[t - 1] != labels[t - 1]):
            corner[width + 2 * labels[t - 1] + labels[t]] += 1
            corner[width + 2 * path[t - 1] + path[t]] -= 1
    return corner


@compiled(fastmath=True)
def _pass(
    features: np.ndarray,
    labels: np.ndarray,
    spans: np.ndarray,
    order: np.ndarray,
    losses: np.ndarray,
    cost: float,
    blocks: np.ndarray,
    total: np.ndarray,
    mean: np.ndarray,
    done: int,
) -> float:
    """Take one exact line-search step for each sequence, and return the sum of their gaps.

    A row of `blocks` is one sequence's share of the weights and, last, of the dual's loss term.
    `total` is their sum, and `mean` its average over steps, weighted towards the latest.
    """
    count, size = blocks.shape
    gaps = 0.0
    for turn in range(count):
        i = order[turn]
        first, last = spans[i, 0], spans[i, 1]
        direction = _worst_violation(features[first:last], labels[first:last], total, losses)
        for k in range(size):
            direction[k] = direction[k] * cost / count - blocks[i, k]
        gap, norm = direction[-1], 1e-300
        for k in range(size - 1):
            gap -= direction[k] * total[k]
            norm += direction[k] ** 2
        gaps += gap
        step = min(max(gap / norm, 0.0), 1.0)
        for k in range(size):
            blocks[i, k] += step * direction[k]
            total[k] += step * direction[k]
            mean[k] += (total[k] - mean[k]) * 4 / (done * count + turn + 4)
    return gaps
