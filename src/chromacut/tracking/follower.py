"""Follow one object from a frame to the next."""

import math
from dataclasses import dataclass

import numpy as np

from chromacut.images import Frame
from chromacut.kernels.components import Runs
from chromacut.kernels.evidence import poll
from chromacut.kernels.mincut import min_cut
from chromacut.kernels.motion import pack
from chromacut.tracking.appearance import Appearance, View, mean_color
from chromacut.tracking.colors import Binned, blur, log_ratio
from chromacut.tracking.cutting import link_strengths, weigh
from chromacut.tracking.lookout import Find, Lookout
from chromacut.tracking.motion import background_motion, light_change, match
from chromacut.tracking.regions import Box, pieces, runs_area, runs_box, touching
from chromacut.tracking.window import Window

WEIGHTS = {
    "prior": -0.47,
    "nearness": 0.14,
    "last": -0.18,
    "history": 0.46,
    "neighbors": 0.2,
    "marked colors": 0.24,
    "marked looks": 0.23,
    "recent layout": 0.16,
    "motion": 0.26,
    "scenery": 0.27,
    "stillness": 0.34,
}
P = dict(
    cells=22000,
    margin=0.25,
    pad=0.025,
    lam=2.0,
    sharp=1.0,
    least=0.1,
    slow=0.2,
    kw=12.0,
    r1=7,
    n1=20,
    eps=0.05,
    prate=0.5,
    light=1.0,
    rival=0.0,
    rc=1.0,
    cc=1.0,
    cs=1.0,
    att=3,
    short=0.8,
    rim=0,
    decay=1.0,
    low=0.25,
    srate=0.05,
    jump=0.06,
)


def _spiral(count: int, radius: float) -> np.ndarray:
    """Offsets that are spread evenly round a cell, and more densely near it."""
    steps = np.arange(count)
    points = radius * ((steps + 0.3) / count) ** 0.7 * np.exp(2.39996j * steps)
    return np.column_stack([points.imag, points.real]).round().astype(np.int64)


@dataclass
class Sighting:
    """What a follower makes of a frame, before the other objects have had their say."""

    window: Window
    rgb: np.ndarray
    view: View
    layout: Binned
    motion: np.ndarray
    history: np.ndarray
    rival: np.ndarray
    scenery: np.ndarray
    claim: np.ndarray
    mask: np.ndarray


class Follower:
    """One object, from the frame on which it is ``marked``."""

    def __init__(self, frame: Frame, marked: Runs) -> None:
        self.box, self.velocity, self.gains = runs_box(marked), np.zeros(2), np.ones(3)
        window = self._next_window(frame, 0)
        self.appearance = Appearance(window.read(frame), window.cover(marked))
        self.size = float(runs_area(marked))
        self._lookout: Lookout | None = None
        self.restart(frame, marked)

    @property
    def present(self) -> bool:
        return len(self.runs.row) > 0

    def restart(self, frame: Frame, runs: Runs) -> None:
        """Go on from ``runs`` in ``frame``, knowing only what the object looks like."""
        self.runs = runs._replace(value=np.ones_like(runs.value))
        self.box, self.velocity = runs_box(runs), np.zeros(2)
        if self._lookout:
            self.gains, self._lookout = self._lookout.gains, None
        self.window = self._next_window(frame, 0)
        planes, share = (
            self.appearance.coding.encode(self.window.read(frame), self.gains),
            self.window.cover(runs),
        )
        self._memory = np.stack([share, share, np.zeros_like(share)])
        self._scenery = np.concatenate([planes * (1 - share), [1 - share]])

    def resume(self, frame: Frame, runs: Runs) -> None:
        """Go on from a frame far from the marked one, in which the object is ``runs`` and may be absent."""
        if not len(runs.row):
            self.runs, self._lookout = runs, Lookout(frame, self.appearance, self.gains, self.size, runs)
            return
        window = Window.over(runs_box(runs), P["cells"])
        self.gains = (self.appearance.mean + 1) / (mean_color(window.read(frame), window.cover(runs)) + 1)
        self.size = float(runs_area(runs))
        self.restart(frame, runs)

    def search(self, frame: Frame, taken: Runs) -> Find | None:
        """Where the object may be, if all or most of it is missing."""
        find = self._lookout and self._lookout.search(frame, taken, self.box)
        return find if find and runs_area(find.runs) > 2 * runs_area(self.runs) else None

    def _next_window(self, frame: Frame, usual_step: int) -> Window:
        whole = Box(0, 0, *frame.shape)
        margin = P["margin"] * math.sqrt(self.box.area) + P["pad"] * whole.diagonal
        return Window.over(self.box.grown(margin).swept(*self.velocity).within(whole), P["cells"], usual_step)

    def look(self, previous: Frame, frame: Frame, neighbors: Runs) -> Sighting:
        """Find the object in ``frame``."""
        window = self._next_window(frame, self.window.step)
        rgb, old_rgb = window.read(frame), window.read(previous)
        encode = self.appearance.coding.encode
        before = encode(old_rgb, self.gains)
        picture, gains = pack(before), self.gains
        for _ in range(3):
            view = View.of(encode(rgb, gains))
            blocks, motion = match(view.picture, picture, -self.velocity / window.step)
            tried, gains = gains, self.gains * light_change(rgb, old_rgb, motion) ** P["light"]
            if np.abs(np.log(gains / tried)).max() < P["jump"]:
                break
        self.gains = gains
        share, history, rival = window.take(self._memory, self.window, motion)
        other = window.take(window.cover(neighbors)[None], window, motion)[0] if len(neighbors.row) else 0
        nearby = blur(share, 7, 2)
        camera = background_motion(blocks, blur(share, 3) < 0.02)
        others = (1 - share) * np.minimum(1, nearby * 10 + 0.1)
        scenery = window.take(self._scenery, self.window, camera)
        followed = window.take(before, window, motion)
        layout = view.layout(share)
        votes = poll(view.planes, followed, share, _spiral(P["n1"], P["r1"]), P["kw"]) + P["eps"]
        known = (2 * scenery[3] - 0.4).clip(0, 1)
        change = _difference(view.planes, scenery[:3] / (scenery[3] + 1e-4))
        moved = blur(_difference(view.planes, window.take(before, window, camera)), 1) + 4
        moved /= blur(_difference(view.planes, followed), 1) + 4
        drift = np.arcsinh(1.5 * (motion - camera)) * 2 + 8.5
        cues = {
            "prior": 1.0,
            "nearness": np.log(np.abs(nearby) + 0.002),
            "last": 2 * share - 1,
            "history": 2 * history - 1,
            "neighbors": np.log(np.abs(votes[0] / votes[1])),
            **self.appearance.cues(view, layout),
            "motion": _telling(Binned.of((drift[0], 17), (drift[1], 17)), share, others),
            "scenery": known
            * _telling(Binned.of((3 * np.log1p(0.3 * change), 12)), share * known, others * known),
            "stillness": _telling(Binned.of((4 * np.log(moved) + 4, 12)), share, others),
        }
        odds = weigh(cues, WEIGHTS)
        color = weigh({k: cues[k] for k in ("marked colors", "marked looks")}, WEIGHTS)
        links = link_strengths(view.planes, P["lam"], P["sharp"], P["least"])
        claim = blur(odds - P["cc"] * color + P["cs"] * (2 * share - 1), 1)
        odds = odds - np.maximum(rival, other) * (P["rc"] * np.maximum(color, 0) + P["rival"])
        mask = min_cut(odds, links)
        kept = touching(mask, blur(share, P["att"]) > 0.05)
        if np.count_nonzero(kept) * window.step**2 < P["short"] * self.size:
            rim = np.ones_like(mask)
            rim[1:-1, 1:-1] = False
            kept |= mask & ~touching(mask, (rival > 0.5) | (other > 0.5) | (rim if P["rim"] else False))
        rival = np.maximum(rival * P["decay"] * (color > 0), mask) * ~kept
        return Sighting(window, rgb, view, layout, motion, history, rival, scenery, claim, kept)

    def accept(self, previous: Frame, frame: Frame, seen: Sighting, mask: np.ndarray) -> None:
        """Move on to the frame that was ``seen``."""
        seen.mask = mask
        share = seen.mask.astype(np.float32)
        last, self.runs = self.runs, seen.window.outline(frame, seen.rgb, mask.view(np.uint8))
        area = runs_area(self.runs)
        if area >= P["low"] * self.size:
            self._lookout = None
        elif not self._lookout:
            self._lookout = Lookout(previous, self.appearance, self.gains, self.size, last)
        self.size *= max(area / self.size, 0.5) ** P["srate"]
        if seen.mask.any():
            self.box = seen.window.box(seen.mask)
            moves = seen.motion.reshape(2, -1)[:, np.flatnonzero(seen.mask)[::7]]
            self.velocity = -np.sort(moves)[:, moves.shape[1] // 2] * seen.window.step
            self.appearance.renew(seen.layout, share)
        self.window = seen.window
        self._memory = np.stack([share, seen.history + P["slow"] * (share - seen.history), seen.rival])
        fresh = (1 - 3 * blur(share, 1)).clip(0, 1) * P["prate"]
        fresh /= fresh + (1 - P["prate"]) * seen.scenery[3] + 1e-4
        self._scenery = seen.scenery * (1 - fresh)
        self._scenery[:3] += fresh * seen.view.planes
        self._scenery[3] += fresh


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.abs(first - second).sum(axis=0)


def _telling(measure: Binned, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """What a measure says about each cell, learned on this very frame: nothing, if both sides show the same."""
    return log_ratio(measure.histograms(ours, theirs, 0.55), 0.03).take(measure.bins)
