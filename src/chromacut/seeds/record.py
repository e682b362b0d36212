"""What is kept of one marked frame."""

from dataclasses import dataclass, replace

import numpy as np

# How many pixels of the whole frame are kept, and how many give its luminance figures.
SCENE_PIXELS = 8192
LUMINANCE_PIXELS = 2048
FOLDS = 4


@dataclass(frozen=True, eq=False)
class Record:
    """A bounded sample of one frame's marks and of its scene.

    Attributes
    ----------
    colors : (N, 3) float32
        RGB in 0..1.
    classes : (N,) int32
        Label values as results have them: 0 is background.
    strokes : (N,) int32
        Marks of one class that touch share a number.
    folds : (N,) uint8
        For cross-validation. Neighbours share a fold, or their likeness would pass for skill.
    surroundings : (M, 11) float16
        What `surroundings.describe` finds at the first M marks. Inferred seeds follow those, and have none.
    cell : int
        The side, in pixels, of the cells on which those were found.
    positions : (N, 2) int32
        Rows and columns. Empty in an `anonymous` record.
    scene : (h, w, 3) float32
        The frame's ``sample(SCENE_PIXELS)``. Sorted by colour in an `anonymous` record.
    shape : (int, int)
        The frame's height and width.
    luminance : (float, float)
        The frame's L and D.
    dtype, white_level
        How the source stored its values.
    """

    colors: np.ndarray
    classes: np.ndarray
    strokes: np.ndarray
    folds: np.ndarray
    surroundings: np.ndarray
    cell: int
    positions: np.ndarray
    scene: np.ndarray
    shape: tuple[int, int]
    luminance: tuple[float, float]
    dtype: str
    white_level: float

    def anonymous(self) -> "Record":
        """The same colours with no trace of where they were, so that no picture can be made of them."""
        if not len(self.positions):
            return self
        colors = self.scene.reshape(-1, 3)
        scene = colors[np.lexsort(colors.T)].reshape(self.scene.shape)
        return replace(self, positions=self.positions[:0], scene=scene)
