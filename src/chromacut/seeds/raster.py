"""The pixels that a shape covers. A pixel counts if its centre does."""

from itertools import pairwise

import numpy as np

from chromacut.errors import ChromacutError
from chromacut.kernels.raster import fill_rows

SHAPE_TYPES = ("polygon", "rectangle", "ellipse", "line", "path")
ELLIPSE_CORNERS = 256
# Centres that lie on an outline count as inside, in spite of rounding.
TOLERANCE = 1e-6


def rasterize(
    vertices: np.ndarray, shape_type: str, width: float, frame_shape: tuple[int, int]
) -> tuple[np.ndarray, tuple[int, int]]:
    """A mask of the shape's bounding box within the frame, and that box's first row and column."""
    is_line = shape_type in ("line", "path")
    points = vertices if is_line else outline(vertices, shape_type)
    radius = max(width, 1) / 2 if is_line else 0
    low = np.clip(np.floor(points.min(axis=0) - radius), 0, frame_shape).astype(int)
    high = np.clip(np.ceil(points.max(axis=0) + radius) + 1, 0, frame_shape).astype(int)
    mask = np.zeros(high - low, bool)
    for polygon in _band(points - low, radius) if is_line else [points - low]:
        fill_polygon(mask, polygon)
    return mask, (int(low[0]), int(low[1]))


def outline(vertices: np.ndarray, shape_type: str) -> np.ndarray:
    """A closed shape as a polygon. Rectangles and ellipses come as napari gives them, or as two corners."""
    if shape_type not in SHAPE_TYPES:
        raise ChromacutError(f"There is no shape type {shape_type!r}. Choose from {', '.join(SHAPE_TYPES)}.")
    if shape_type not in ("rectangle", "ellipse"):
        return vertices
    if len(vertices) == 2:
        # As in napari: an ellipse is then a centre and two radii.
        first, second = vertices
        (top, left), (bottom, right) = (
            (first - second, first + second) if shape_type == "ellipse" else vertices
        )
        vertices = np.array([[top, left], [top, right], [bottom, right], [bottom, left]])
    if len(vertices) != 4:
        raise ChromacutError(f"A {shape_type} has {len(vertices)} vertices. Give its four corners.")
    if shape_type == "rectangle":
        return vertices
    return vertices.mean(axis=0) + _circle(ELLIPSE_CORNERS) @ (vertices[[1, 3]] - vertices[0]) / 2


def _circle(corners: int) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _band(points: np.ndarray, radius: float) -> list[np.ndarray]:
    """Polygons that make up a path of some width: a bar for each segment and a disc at each joint."""
    moved = np.diff(points, axis=0, prepend=np.inf).any(axis=1)
    points = points[moved]
    joints = points[1:-1] if len(points) > 1 else points
    polygons = [joint + radius * _circle(32) for joint in joints]
    for start, end in pairwise(points):
        side = (end - start)[::-1] * [radius, -radius] / np.hypot(*(end - start))
        polygons.append(np.array([start + side, end + side, end - side, start - side]))
    return polygons


def fill_polygon(mask: np.ndarray, polygon: np.ndarray) -> None:
    """Set the pixels of ``mask`` inside an (N, 2) polygon, by the even-odd rule, a row at a time."""
    for nudge in (-TOLERANCE, TOLERANCE):
        fill_rows(mask, np.ascontiguousarray(polygon + np.array([nudge, 0])), TOLERANCE)
