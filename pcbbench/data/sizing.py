"""How large a network sees an image."""

from msgspec import Struct


class Sizing(Struct, frozen=True):
    """Whole, with its long side at `long_side`; or, with a `scale`, at that scale and in tiles of that side."""

    long_side: int = 640
    scale: float | None = None

    def side_for(self, width: int, height: int) -> int:
        """The resized image's long side."""
        return max(1, round(self.scale * max(width, height))) if self.scale else self.long_side

    @property
    def tile(self) -> int | None:
        return self.long_side if self.scale else None

    def __str__(self) -> str:
        return f"scale {self.scale:g}" if self.scale else f"{self.long_side} px"
