"""How calls that a run cannot judge count towards outage.

Only admitted calls can be unjudged, so to leave them out would overstate blocking. They are taken
to fare like the admitted calls that were judged.
"""

import numpy as np


def failing_share(blocked: np.ndarray, judged: np.ndarray, unserved: np.ndarray) -> float | None:
    """The share of the admitted calls that is unserved. None if none of them was judged."""
    fates = unserved[judged & ~blocked]
    return float(fates.mean()) if len(fates) else None


def outage_parts(
    blocked: np.ndarray, judged: np.ndarray, unserved: np.ndarray
) -> tuple[float | None, float | None]:
    """The shares of all calls that are blocked and unserved. None stands for an unknown one."""
    if not len(blocked):
        return None, None
    blocking = float(blocked.mean())
    failing = 0.0 if blocking == 1 else failing_share(blocked, judged, unserved)
    return blocking, None if failing is None else (1 - blocking) * failing
