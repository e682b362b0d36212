"""Follow one object from a frame to the next."""

import math
from typing import NamedTuple

import numpy as np

from chromacut.images import Frame
from chromacut.kernels.components import Runs
from chromacut.kernels.mincut import min_cut
from chromacut.kernels.motion import pack
from chromacut.tracking import cues
from chromacut.tracking.appearance import Appearance, View, mean_color
from chromacut.tracking.colors import Binned, blur
from chromacut.tracking.cutting import link_strengths, weigh
from chromacut.tracking.lookout import Find, Lookout
from chromacut.tracking.motion import is_blank, light_change, match
from chromacut.tracking.regions import Box, largest_piece, runs_area, runs_box, touching
from chromacut.tracking.window import Window

CELLS = 22_000
# The window reaches past the object by these shares of its size and of the frame's diagonal.
MARGIN, LEAST_MARGIN = 0.25, 0.025
# Motion is matched again, up to so many times, while the light's gains change by more than this logarithm.
LIGHT_ROUNDS, LIGHT_JUMP = 3, 0.06
# How quickly the object's history, its usual size and the scenery follow each new frame.
HISTORY_RATE, SIZE_RATE, SCENERY_RATE = 0.2, 0.05, 0.5
# Below these shares of its usual size, an object takes up detached pieces, and is sought all over the frame.
INCOMPLETE, MISSING = 0.8, 0.25
# A detached piece that another object claims too is more likely that object's, by these log odds.
DETACHED = np.float32(10)


class Sighting(NamedTuple):
    """What a follower makes of a frame, before the other objects have had their say.

    ``claim`` is how strongly each cell belongs to this object rather than to another of the same colour.
    """

    window: Window
    rgb: np.ndarray
    view: View
    layout: Binned
    motion: np.ndarray
    history: np.ndarray
    lookalikes: np.ndarray
    scenery: np.ndarray
    claim: np.ndarray
    mask: np.ndarray


class Follower:
    """One object, from the frame on which it is ``marked``.

    On the cells of its last window it remembers the object, its slowly fading history, the look-alikes
    beside it, and the scenery: the background's colours times how well each is known, and that weight.
    """

    def __init__(self, frame: Frame, marked: Runs) -> None:
        self.box, self.velocity, self.gains = runs_box(marked), np.zeros(2), np.ones(3)
        window = self._next_window(frame, 0)
        self.appearance = Appearance(window.read(frame), window.cover(marked))
        self.size, self._old_gains = float(runs_area(marked)), self.gains
        self._lookout: Lookout | None = None
        self.restart(frame, marked)

    @property
    def present(self) -> bool:
        """Whether the object was seen on the last frame."""
        return len(self.runs.row) > 0

    def restart(self, frame: Frame, runs: Runs) -> None:
        """Go on from ``runs`` in ``frame``, knowing only what the object looks like."""
        self.runs = runs._replace(value=np.ones_like(runs.value))
        self.box, self.velocity = runs_box(runs), np.zeros(2)
        if self._lookout:
            self.gains, self._lookout = self._lookout.gains, None
        self.window = self._next_window(frame, 0)
        planes = self.appearance.coding.encode(self.window.read(frame), self.gains)
        share = self.window.cover(runs)
        self._memory = np.stack([share, share, np.zeros_like(share)])
        self._scenery = np.concatenate([planes * (1 - share), [1 - share]])

    def resume(self, frame: Frame, runs: Runs) -> None:
        """Go on from a frame far from the marked one, in which the object is ``runs`` and may be absent."""
        if not len(runs.row):
            self.runs, self._lookout = runs, Lookout(frame, self.appearance, self.gains, self.size, runs)
            return
        window = Window.over(runs_box(runs), CELLS)
        self.gains = (self.appearance.mean + 1) / (mean_color(window.read(frame), window.cover(runs)) + 1)
        self.size = float(runs_area(runs))
        self.restart(frame, runs)

    def search(self, frame: Frame, taken: Runs) -> Find | None:
        """Where the object may be, if all or most of it is missing."""
        find = self._lookout and self._lookout.search(frame, taken, self.box)
        return find if find and runs_area(find.runs) > 2 * runs_area(self.runs) else None

    def look(self, previous: Frame, frame: Frame, neighbors: Runs) -> Sighting:
        """Find the object in ``frame``. ``neighbors`` are the other objects on the ``previous`` one."""
        window = self._next_window(frame, self.window.step)
        rgb, old_rgb = window.read(frame), window.read(previous)
        before = self.appearance.coding.encode(old_rgb, self.gains)
        view, blocks, motion = self._align(rgb, old_rgb, pack(before), window.step)
        share, history, lookalikes = window.take(self._memory, self.window, motion)
        camera = cues.camera_motion(blocks, share)
        scenery, layout = window.take(self._scenery, self.window, camera), view.layout(share)
        carried, unmoved = (window.take(before, window, moves) for moves in (motion, camera))
        found = self.appearance.cues(view, layout) | {"history": 2 * history - 1}
        found |= cues.from_last_frame(view.planes, carried, unmoved, share, motion - camera, scenery)
        odds = weigh(found, cues.WEIGHTS)
        color = weigh({name: found[name] for name in ("marked colors", "marked looks")}, cues.WEIGHTS)
        foreign = lookalikes
        if len(neighbors.row):
            foreign = np.maximum(foreign, window.take(window.cover(neighbors)[None], window, motion)[0])
        # On what is known to be something else of the same colour, that colour says nothing.
        links = link_strengths(view.planes, strength=2, sharpness=1, least=0.1)
        mask = min_cut(odds - foreign * np.maximum(color, 0), links) & (not is_blank(rgb, old_rgb))
        kept = touching(mask, blur(share, 3) > 0.05)
        if np.count_nonzero(kept) * window.step**2 < INCOMPLETE * self.size:
            kept |= mask & ~touching(mask, foreign > 0.5)
        lookalikes = np.maximum(lookalikes * (color > 0), mask) * ~kept
        claim = blur(odds - color + 2 * share - 1, 1) - DETACHED * (kept & ~largest_piece(kept))
        return Sighting(window, rgb, view, layout, motion, history, lookalikes, scenery, claim, kept)

    def accept(self, previous: Frame, frame: Frame, seen: Sighting, mask: np.ndarray) -> None:
        """Move on to the frame that was ``seen``, in which the object is ``mask``."""
        share = mask.astype(np.float32)
        last, self.runs = self.runs, seen.window.outline(frame, seen.rgb, mask.view(np.uint8))
        area = runs_area(self.runs)
        if area >= MISSING * self.size:
            self._lookout = None
        elif not self._lookout:
            self._lookout = Lookout(previous, self.appearance, self._old_gains, self.size, last)
        self.size *= max(area / self.size, 0.5) ** SIZE_RATE
        if mask.any():
            self.box = seen.window.box(mask)
            moves = seen.motion.reshape(2, -1)[:, np.flatnonzero(mask)[::7]]
            self.velocity = -np.sort(moves)[:, moves.shape[1] // 2] * seen.window.step
            self.appearance.renew(seen.layout, share)
        self.window = seen.window
        self._memory = np.stack(
            [share, seen.history + HISTORY_RATE * (share - seen.history), seen.lookalikes]
        )
        self._scenery = _renewed(seen.scenery, seen.view.planes, share)

    def _next_window(self, frame: Frame, usual_step: int) -> Window:
        whole = Box(0, 0, *frame.shape)
        margin = MARGIN * math.sqrt(self.box.area) + LEAST_MARGIN * whole.diagonal
        return Window.over(self.box.grown(margin).swept(*self.velocity).within(whole), CELLS, usual_step)

    def _align(
        self, rgb: np.ndarray, old_rgb: np.ndarray, old_picture: np.ndarray, step: int
    ) -> tuple[View, np.ndarray, np.ndarray]:
        """Renew the gains. Give the relit window, and the motion of its blocks and of its cells."""
        self._old_gains = self.gains
        for _ in range(LIGHT_ROUNDS):
            view = View.of(self.appearance.coding.encode(rgb, self.gains))
            blocks, motion = match(view.picture, old_picture, -self.velocity / step)
            tried, self.gains = self.gains, self._old_gains * light_change(rgb, old_rgb, motion)
            if np.abs(np.log(self.gains / tried)).max() < LIGHT_JUMP:
                break
        return view, blocks, motion


def _renewed(scenery: np.ndarray, planes: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The scenery, with the cells that are clear of the object blended in."""
    fresh = (1 - 3 * blur(share, 1)).clip(0, 1) * SCENERY_RATE
    fresh /= fresh + (1 - SCENERY_RATE) * scenery[3] + 1e-4
    renewed = scenery * (1 - fresh)
    renewed[:3] += fresh * planes
    renewed[3] += fresh
    return renewed
