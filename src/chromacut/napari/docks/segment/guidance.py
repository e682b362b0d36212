"""What the status line says when no job has anything to report."""

from chromacut.napari.channels import is_grey
from chromacut.napari.classes import BACKGROUND, name_of
from chromacut.napari.state import State
from chromacut.napari.widgets.status import Level


def advice(state: State, fits_badly: bool) -> tuple[str, Level]:
    """The most pressing thing to tell the user, and how much it matters."""
    if state.problem:
        return state.problem, "error"
    if state.picture is None:
        return _without_image(state)
    if state.result is None:
        return _without_result(state), "hint"
    if state.trained.confusions:
        return _confused(state), "warning"
    if fits_badly:
        return (
            "Many colours here are new to the model. Add a stroke on the object and on the background.",
            "warning",
        )
    return _with_result(state), "hint"


def _without_image(state: State) -> tuple[str, Level]:
    if any(map(is_grey, state.viewer.layers)):
        return (
            "No layer is in colour, and chromacut tells things apart by colour. Open an RGB image, "
            "or choose in the Image list which channels are red, green and blue.",
            "warning",
        )
    return "Open a colour image or a video to begin, or try the sample.", "hint"


def _without_result(state: State) -> str:
    if not len(state.seeds):
        return "Paint a stroke on the thing that you want to find."
    name = state.classes.names[max(state.classes.names)]
    if all(seeds.is_tool for seeds in state.marks):
        return f"Only background is marked. Click {name} below, and paint a stroke on it."
    return (
        f"Only background is marked. Click {name} below and paint on it; or, if your layer is a mask in "
        "which 0 is background, tick 0 is background under Seeds from other layers."
    )


def _confused(state: State) -> str:
    first, second = (name_of(v, state.classes.names) for v in state.trained.confusions[0])
    return (
        f"{first} and {second} cannot be told apart by colour. "
        "Erase any stray strokes, or tick Only the objects I marked."
    )


def _with_result(state: State) -> str:
    assert state.picture is not None
    if state.recipe.start and not len(state.seeds):
        return "This is the loaded model's result. Paint on any mistakes to refine it."
    if BACKGROUND not in state.seeds.values and not state.recipe.start:
        return (
            "That is a first guess. Now click Background below, and paint a stroke on what you do not want."
        )
    if state.picture.is_reduced:
        return "Paint on any mistakes. This image is previewed at reduced size; Apply works on every pixel."
    if state.picture.is_stack:
        return "Move the slider to check other frames, and paint on any mistakes. Then apply."
    return "Paint on any mistakes: the result follows each stroke, and Ctrl+Z takes one back."
