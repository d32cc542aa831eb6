"""Small pictures, for the checks that pass."""

from io import BytesIO
from typing import Final

_WIDTH: Final = 480
_HEIGHT: Final = 360
_BUDGET: Final = 5_500
_QUALITIES: Final = (60, 30, 10)


def thumbnail(image: bytes) -> bytes:
    """A JPEG or PNG as a WebP of at most 480 by 360 pixels and 5.5 KB. Quality gives way first, then size."""
    # Naming the plugins saves Pillow from loading all the others.
    from PIL import Image, JpegImagePlugin, PngImagePlugin, WebPImagePlugin  # noqa: F401

    with Image.open(BytesIO(image), formats=("JPEG", "PNG")) as original:
        scale = min(1, _WIDTH / original.width, _HEIGHT / original.height)
        size = _scaled(original.size, scale)
        original.draft("RGB", size)
        source = original.convert("RGB")
    picture = source.resize(size, Image.Resampling.BICUBIC)
    step = 0
    while True:
        encoded = BytesIO()
        picture.save(encoded, "WEBP", quality=_QUALITIES[step], method=2)
        excess = encoded.tell() / _BUDGET
        if excess <= 1:
            return encoded.getvalue()
        if step < len(_QUALITIES) - 1:
            step = min(step + (1 if excess < 1.4 else 2), len(_QUALITIES) - 1)
        else:
            picture = source.resize(_scaled(picture.size, 0.95 / excess**0.5), Image.Resampling.BICUBIC)


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
