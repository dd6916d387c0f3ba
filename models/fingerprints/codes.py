"""How calls are held in arrays: int8, with 0 and 1 as themselves."""

import numpy as np

N = 2  # not called; sorts after 0 and 1


def from_floats(values: np.ndarray) -> np.ndarray:
    """Turn 0, 1 and NaN into calls."""
    return np.nan_to_num(values, nan=N).astype(np.int8)


def as_text(fingerprints: np.ndarray) -> list[str]:
    """Spell each row as the paper does: 0101N0."""
    letters = np.frombuffer(b"01N", np.uint8)[np.ascontiguousarray(fingerprints)]
    return letters.view(f"S{letters.shape[1]}").ravel().astype(str).tolist()
