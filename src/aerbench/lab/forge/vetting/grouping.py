"""Groups tests by behaviour: those that run much the same uncommon code."""

from collections.abc import Sequence

import numpy as np

from aerbench.lab.forge.bench import Bench
from aerbench.suites.programs.cases import Case, Test

_DISTANCE = 0.7


def grouped(tests: Sequence[Test], bench: Bench) -> tuple[Case, ...]:
    """Average linkage on the cosine between their blocks, each weighed by its rarity."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    ran = bench.blocks.matrix(each.trace for each in bench.traced(tests))
    used = np.flatnonzero(ran.any(axis=0))
    weighted = ran[:, used] * np.log((len(tests) + 1) / ran[:, used].sum(axis=0), dtype=np.float32)
    weighted /= np.maximum(np.linalg.norm(weighted, axis=1, keepdims=True), 1e-9)
    distances = squareform(np.clip(1 - weighted @ weighted.T, 0, 1).astype(float), checks=False)
    numbers = (
        fcluster(linkage(distances, "average"), _DISTANCE, "distance")
        if len(distances)
        else np.ones(len(tests), int)
    )
    names = {
        number: f"{number}: {bench.blocks.functions[used[weighted[numbers == number].sum(axis=0).argmax()]][:80]}"
        for number in set(numbers.tolist())
    }
    found = zip(tests, bench.expected(tests), numbers.tolist(), strict=True)
    return tuple(Case(test, outcome, names[number]) for test, outcome, number in found if outcome)
