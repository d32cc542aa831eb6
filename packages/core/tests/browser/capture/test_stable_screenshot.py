"""Which images are animated, and so cannot be compared."""

from io import BytesIO

import pytest
from PIL import Image

from probant_core._browser.capture.stable_screenshot import is_animated


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
@pytest.mark.parametrize("colours", [["red"], ["red", "blue"]])
def test_which_images_move(kind, colours):
    first, *rest = (Image.new("RGB", (8, 8), colour) for colour in colours)
    first.save(encoded := BytesIO(), kind, save_all=bool(rest), append_images=rest, duration=50)
    assert is_animated(encoded.getvalue()) is bool(rest)
