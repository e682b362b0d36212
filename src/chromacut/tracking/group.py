"""Follow several objects at once, so that no pixel and no find goes to two of them."""

from collections.abc import Iterable

import numpy as np

from chromacut.images import Frame
from chromacut.kernels.components import Runs
from chromacut.tracking.follower import Follower, Sighting
from chromacut.tracking.regions import Box, joined, runs_box


def step(followers: dict[int, Follower], previous: Frame, frame: Frame) -> Runs:
    """Move every follower on to ``frame``, and give that frame's labels."""
    sightings = {
        value: follower.look(previous, frame, _others(followers.values(), follower))
        for value, follower in followers.items()
        if follower.present
    }
    for value, mask in _contest(sightings).items():
        followers[value].accept(previous, frame, sightings[value], mask)
    _pick_up(list(followers.values()), frame)
    return joined([each.runs._replace(value=each.runs.value * value) for value, each in followers.items()])


def _others(followers: Iterable[Follower], but: Follower) -> Runs:
    return joined([follower.runs for follower in followers if follower is not but])


def _contest(sightings: dict[int, Sighting]) -> dict[int, np.ndarray]:
    """Each object's mask, less the cells to which another has the better claim."""
    masks = {}
    for value, seen in sightings.items():
        masks[value] = seen.mask
        for rival in sightings.values():
            if rival is not seen and rival.window.bounds.within(seen.window.bounds).area:
                share, claim = seen.window.take(
                    np.stack([rival.mask, rival.claim], dtype=np.float32), rival.window
                )
                masks[value] = masks[value] & ((share < 0.5) | (seen.claim >= claim))
    return masks


def _pick_up(followers: list[Follower], frame: Frame) -> None:
    """Let the objects that are missing look for themselves; the nearest has the first choice."""
    finds = [(follower, follower.search(frame, _others(followers, follower))) for follower in followers]
    taken: list[Box] = []
    for follower, find in sorted(((a, b) for a, b in finds if b), key=lambda pair: pair[1].distance):
        box = runs_box(find.runs)
        if not any(box.within(other).area for other in taken):
            taken.append(box)
            follower.restart(frame, find.runs)
