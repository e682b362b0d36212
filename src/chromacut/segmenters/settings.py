"""The settings that every model has. Dock controls, command options and model files derive from these."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from chromacut.errors import ChromacutError

Polygon = tuple[tuple[float, float], ...]


class Settings(BaseModel):
    """Clean-up and class names. Changing them needs no new fit."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    min_size: int = Field(
        0, ge=0, le=10**9, title="Smallest object", description="Drop objects of fewer pixels than this."
    )
    fill_holes: bool = Field(
        False, title="Fill holes", description="Fill background that one object encloses."
    )
    roi: tuple[Polygon, ...] = Field(
        (),
        title="Region of interest",
        description="Polygons of (row, column) corners. Everything outside them is background.",
    )
    class_names: dict[int, str] = Field(
        default_factory=dict, title="Class names", description="A name for each label value."
    )

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        """Settings from a user's values, or a message that names the wrong ones."""
        try:
            return cls(**values)
        except ValidationError as error:
            faults = [
                f"There is no setting {fault['loc'][0]!r}: choose from {', '.join(cls.model_fields)}."
                if fault["type"] == "extra_forbidden"
                else f"Setting {fault['loc'][0]!r} cannot be {fault['input']!r}. {fault['msg']}."
                for fault in error.errors()
            ]
            raise ChromacutError(" ".join(faults)) from None
