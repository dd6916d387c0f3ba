from itertools import product

import numpy as np
from Bio.Data.IUPACData import ambiguous_dna_values as BASES
from Bio.Seq import reverse_complement

from microprint.models.fingerprints.codes import N
from microprint.models.fingerprints.probe_matching import match_probes


def naive(sequence, probe):
    result = 0
    for strand, start in product((probe, reverse_complement(probe)), range(len(sequence))):
        window = sequence[start : start + len(probe)]
        if len(window) == len(probe):
            pairs = [(set(BASES[s]), set(BASES[p])) for s, p in zip(window, strand, strict=True)]
            if all(s <= p for s, p in pairs):
                return 1
            result = N if all(s & p for s, p in pairs) else result
    return result


def test_matches_the_naive_twin():
    rng = np.random.default_rng(0)

    def dna(length):
        return "".join(rng.choice(list("ACGT" * 25 + "MRWSYKVHDBN"), length))

    sequences = [dna(length) for length in rng.integers(0, 90, 25)] + [dna(90)]
    long = sequences[-1]
    probes = [dna(length) for length in rng.integers(1, 6, 12)]
    probes += [
        long[:31],
        long[20:],
        reverse_complement(long[5:50]),
        long[40:] + "A",
        long[:40] + "TTT",
    ]
    expected = [[naive(sequence, probe) for probe in probes] for sequence in sequences]
    assert match_probes(sequences, probes).tolist() == expected
    assert set(np.ravel(expected)) == {0, 1, N}
