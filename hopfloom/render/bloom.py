"""The halo round bright things."""

from PIL import Image, ImageChops, ImageFilter

HALOS = ((1.3, 1.0), (7.0, 0.9))  # radius in pixels of a picture 180 high, and gain
NIGHT = (3, 4, 9)


def bloom(picture: Image.Image, strength: float) -> Image.Image:
    small = picture.reduce(max(1, round(picture.height / 180)))
    glow = Image.new("RGB", small.size, NIGHT)
    for radius, gain in HALOS:
        halo = small.filter(ImageFilter.GaussianBlur(radius * small.height / 180))
        glow = ImageChops.add(glow, halo.point(lambda level, gain=gain: level * gain * strength))
    return ImageChops.screen(picture, glow.resize(picture.size, Image.Resampling.BILINEAR))
