"""The options of the calling methods, and their defaults."""

from dataclasses import dataclass
from typing import Literal

Method = Literal["normal", "exponential", "gamma", "gamma-shared", "tree", "threshold"]
Priors = Literal["controls", "equal"]
BoxCox = Literal["classes", "pooled"]


@dataclass(frozen=True, kw_only=True)
class CallOptions:
    """How to call. docs/methods/fingerprints.md says what each option does."""

    method: Method = "normal"
    priors: Priors = "controls"
    box_cox: BoxCox = "classes"
    monotone: bool = True
    min_probability: float = 0.5
    min_controls: int = 2
    max_p: float = 0.05
    min_leaf: int = 5
    min_gain: float = 0.01
