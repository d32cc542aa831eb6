"""How a plan points at an element."""

from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from probant_core._schema.base import Written
from probant_core._schema.fields import Text
from probant_core._schema.roles import known_role

WAYS = ("role", "label", "placeholder", "text", "testid", "css")

Role = Annotated[Text, AfterValidator(known_role)]


class Locator(Written):
    """One way to find an element, and any number of ways to narrow it."""

    must_locate: ClassVar[bool] = True
    """False for a step that can do without an element."""

    ways: ClassVar[tuple[str, ...]] = WAYS

    role: Role | None = Field(None, description="An ARIA role, such as button, link, heading or textbox.")
    name: Text | None = Field(None, description="With `role`: the accessible name, or a part of it.")
    label: Text | None = Field(None, description="A form control's label.")
    placeholder: Text | None = Field(None, description="A field's placeholder.")
    text: Text | None = Field(None, description="The element's text.")
    testid: Text | None = Field(None, description="Its `data-testid`.")
    css: Text | None = Field(None, description="A CSS selector.")
    within: "Locator | None" = Field(None, description="Look only inside what this locator finds.")
    has_text: Text | None = Field(None, description="Keep only matches that hold this text.")
    nth: int | None = Field(None, description="Pick one visible match: 0 is the first and -1 the last.")
    frame: Text | None = Field(None, description="Look in the iframe with this name, title or CSS selector.")
    exact: bool = Field(False, description="Match the whole name, label or text, and its case.")

    @property
    def way(self) -> str | None:
        """The field that finds the element, if one does."""
        return next((way for way in self.ways if getattr(self, way) is not None), None)

    @model_validator(mode="after")
    def _finds_in_one_way(self) -> Self:
        used = [way for way in self.ways if getattr(self, way) is not None]
        if self.name is not None and self.role is None:
            raise ValueError("has a name but no role; add one: { role: button, name: Save }")
        if len(used) > 1:
            raise ValueError(f"has both {used[0]} and {used[1]}; keep one, and narrow it with has_text or within")
        if not used and (self.must_locate or self.has_text is not None or self.nth is not None):
            raise ValueError(f"does not say which element; add one of {', '.join(self.ways)}")
        return self
