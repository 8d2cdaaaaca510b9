"""An endless supply of distinct images: handwritten digits, shifted and with noise.

The originals ship with scikit-learn. They are the UCI data set "Optical Recognition of Handwritten
Digits", by E. Alpaydin and C. Kaynak.
"""

import itertools

import numpy as np
import scipy.ndimage
from sklearn.datasets import load_digits

#: The distances, in pixels, by which images are shifted along each axis. An image is 8 pixels wide.
SHIFTS = (-0.3, -0.15, 0, 0.15, 0.3)


def split(half):
    """Returns the training and the held-out `Digits` of half 0 or 1 of the data set.

    No two of the four parts share an original image.
    """
    digits = load_digits()
    chosen = np.random.default_rng(0).permutation(len(digits.target))[half::2]
    parts = np.split(chosen, [len(chosen) * 2 // 3])
    return [Digits(digits.images[part] / 16, digits.target[part]) for part in parts]


class Digits:
    def __init__(self, images, digits):
        shifted = [
            scipy.ndimage.shift(images, (0, *shift), order=1, mode="grid-constant")
            for shift in itertools.product(SHIFTS, repeat=2)
        ]
        self.images = np.concatenate(shifted).reshape(-1, 64).astype(np.float32)
        self.digits = np.tile(digits, len(shifted))

    def draw(self, rows, noise, rng, *, frequencies=None):
        """Returns noisy images and their digits. `frequencies` says how common each digit is."""
        chances = None
        if frequencies is not None:
            chances = (frequencies / np.bincount(self.digits))[self.digits]
            chances /= chances.sum()
        chosen = rng.choice(len(self.digits), rows, p=chances)
        images = self.images[chosen]
        # Ink varies more than paper does.
        spread = noise * (images + 0.1)
        images += spread * rng.standard_normal(images.shape, dtype=np.float32)
        return images, self.digits[chosen]
