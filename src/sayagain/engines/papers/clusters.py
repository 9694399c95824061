"""Groups similar pronunciations: a reconstruction of Wilpon and Rabiner's modified k-means."""

import numpy as np

from sayagain.arrays import Floats

_ROUNDS = 20


def centres(distances: Floats, count: int) -> list[int]:
    """Up to `count` members that stand for the rest, from their square matrix of distances.

    The most spread-out cluster is split at its two most distant members, again and again. A
    centre is the member whose greatest distance to the others is least.
    """
    chosen = [int(distances.max(axis=1).argmin())]
    for _ in range(count - 1):
        nearest = distances[chosen].argmin(axis=0)
        spreads = np.bincount(nearest, distances[chosen].min(axis=0), len(chosen))
        if spreads.max() <= 0:
            break
        widest = int(spreads.argmax())
        members = np.flatnonzero(nearest == widest)
        ends = divmod(int(distances[np.ix_(members, members)].argmax()), len(members))
        chosen[widest : widest + 1] = members[list(ends)].tolist()
        for _ in range(_ROUNDS):
            nearest = distances[chosen].argmin(axis=0)
            groups = (np.flatnonzero(nearest == cluster) for cluster in np.unique(nearest))
            moved = [int(g[distances[np.ix_(g, g)].max(axis=1).argmin()]) for g in groups]
            if moved == chosen:
                break
            chosen = moved
    return sorted(chosen)
