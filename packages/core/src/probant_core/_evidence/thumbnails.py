"""Makes thumbnails of screenshots, for the checks that pass."""

from io import BytesIO
from typing import Final

_WIDTH: Final = 480
_HEIGHT: Final = 360
_BUDGET: Final = 5_500
_QUALITIES: Final = {65: 1.0, 50: 0.88, 35: 0.76, 25: 0.66, 15: 0.56, 8: 0.48}
"""WebP qualities, each with the relative file size that it gives, so that the second try usually fits."""


def thumbnail(image: bytes) -> bytes:
    """A JPEG or PNG as a WebP of at most 480 by 360 pixels and 5.5 KB. Quality is reduced first, then size."""
    # Naming the plugins saves Pillow from loading all the others.
    from PIL import Image, JpegImagePlugin, PngImagePlugin, WebPImagePlugin  # noqa: F401

    with Image.open(BytesIO(image), formats=("JPEG", "PNG")) as original:
        scale = min(1, _WIDTH / original.width, _HEIGHT / original.height)
        size = _scaled(original.size, scale)
        original.draft("RGB", size)
        source = original.convert("RGB")
    picture = source.resize(size, Image.Resampling.HAMMING)
    quality = max(_QUALITIES)
    while True:
        encoded = BytesIO()
        picture.save(encoded, "WEBP", quality=quality, method=2)
        excess = encoded.tell() / _BUDGET
        if excess <= 1:
            return encoded.getvalue()
        if quality > min(_QUALITIES):
            room = _QUALITIES[quality] / excess
            quality = max((lower for lower, share in _QUALITIES.items() if share <= room), default=min(_QUALITIES))
        else:
            picture = source.resize(_scaled(picture.size, 0.97 / excess**0.5), Image.Resampling.HAMMING)


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
