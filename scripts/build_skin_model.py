"""Train the built-in skin model: ``python scripts/build_skin_model.py DATA``.

DATA/skin holds the folders people, hands and abdomen. Beside each picture NAME.jpg lies NAME.truth.png,
which is 2 on skin. Training is seeded, and takes about two minutes on one core.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage, special

from chromacut.color.spaces import OPPONENT
from chromacut.segmenters import BUILT_IN
from chromacut.segmenters.skin import SKIN, SkinSegmenter, colors, network

SOURCES = """Trained on photographs that these authors collected and labelled:
ECU skin database: Phung, Bouzerdoum and Chai, 2005.
HGR hand gesture database: Kawulok, Kawulok, Nalepa et al., 2014.
Abdominal skin data set: Topiwala, Al-Zogbi, Fleiter and Krieger, 2019."""

# Each folder's share of the views, and how far back they stand. The abdomens are close-ups, and seen at
# their own scale they teach that any wide, smooth, warm surface is skin.
SHARES = {"people": 0.7, "hands": 0.12, "abdomen": 0.18}
DISTANCES = {"people": 1.2, "hands": 1.2, "abdomen": 1.7}

# A view is a square of this many cells, which halves evenly down to the network's last level.
VIEW_CELLS = 48
# The planes are scored on pixels that the network has not seen: this many a cell, this far from its centre.
TARGETS = 2
TARGET_REACH = 0.65
HISTOGRAM_VIEWS = 1500

# The chances that a view is turned to any angle, has a decoy, has its skin darkened, and has a colour cast.
TURNED, DECOYED, DARKENED, CAST = 0.1, 0.65, 0.3, 0.1
# Decoys are picked about this many pixels of the grid from skin, where clothes and hair are.
DECOY_DISTANCE = 12

STEPS = 7500
BATCH = 4
RATE = 0.01
# The rate rises over the first steps, and falls to 0 over this last share of them.
WARM_UP, COOL_DOWN = 30, 0.7
# Biases and the last layer take Adam's steps, at this share of the rate.
ADAM_RATE = 0.3
MOMENTUM, ADAM_MEMORY, DECAY = 0.9, 0.99, 0.02
# A batch whose gradient is longer than this counts no more for it.
LONGEST_GRADIENT = 0.3


def read_folders(data):
    """{folder: [(image, skin mask), ...]}."""
    return {
        name: [
            (np.array(Image.open(path).convert("RGB")), np.array(Image.open(truth)) == SKIN)
            for path in sorted((data / "skin" / name).iterdir())
            if (truth := path.with_suffix(".truth.png")).exists()
        ]
        for name in SHARES
    }


class Views:
    """Random views of labelled pictures. A view is a list of pixels: the network's grid, then the targets."""

    GRID = (2 * VIEW_CELLS) ** 2

    def __init__(self, folders, rng):
        self.rng = rng
        # With the mask as a fourth channel, one look-up gives a pixel and its label.
        self.pictures = [(np.dstack(pair), DISTANCES[name]) for name in folders for pair in folders[name]]
        shares = np.array([SHARES[name] / len(pairs) for name, pairs in folders.items() for _ in pairs])
        self.shares = shares / shares.sum()
        self.grid = _square(2 * VIEW_CELLS)
        self.centers = np.tile(2 * _square(VIEW_CELLS), TARGETS)

    def plain(self):
        """Colours (N, 3) and skin (N,) as an ordinary camera might have seen them."""
        rgb, skin = self._pixels()
        return self._relit(self._darkened(rgb, skin), tint=0.035), skin

    def hard(self):
        """The same with decoys and casts, among which colour alone does not find the skin."""
        rgb, skin = self._pixels()
        tint = 0.12 if self.rng.random() < CAST else 0.035
        return self._relit(self._darkened(self._decoyed(rgb, skin), skin), tint), skin

    def _pixels(self):
        """Look at a random place, at a random scale and angle. Mirrors carry the picture past its borders."""
        rng = self.rng
        picture, distance = self.pictures[rng.choice(len(self.shares), p=self.shares)]
        size = np.array(picture.shape[:2], np.int32)[:, None]
        step = np.sqrt(size.prod() / network.SAMPLE_PIXELS) * distance * rng.lognormal(0, 0.35)
        angle = rng.uniform(-np.pi, np.pi) if rng.random() < TURNED else rng.normal(0, 0.3)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        offsets = (rng.random(self.centers.shape, np.float32) - 0.5) * 4 * TARGET_REACH
        points = np.float32(step * turn * [1, rng.choice([-1, 1])]) @ np.c_[self.grid, self.centers + offsets]
        points = abs(points + np.float32(rng.uniform(0.2, 0.8, (2, 1)) * size)).astype(np.int32) % (2 * size)
        rows, cols = np.minimum(points, 2 * size - 1 - points)
        pixels = picture.reshape(-1, 4).take(rows * size[1] + cols, axis=0)
        return pixels[:, :3] / np.float32(255), pixels[:, 3] > 0

    def _decoyed(self, rgb, skin):
        """Dye one colour of the background beige, brown or orange, keeping its shape and shading."""
        rng = self.rng
        if rng.random() > DECOYED or skin[: self.GRID].all() or not skin[: self.GRID].any():
            return rgb
        rgb = rgb + network.DARK_NOISE
        old = rgb[self._near_skin(skin)]
        saturation, yellowness = rng.uniform(0.03, 1), rng.normal(0.42, 0.2)
        absorbed = np.float32(saturation * np.array([0, 1 - yellowness, 1]))
        new = rng.uniform(0.3, 1) * (1 - absorbed).clip(0) + network.DARK_NOISE
        ratios = rgb / old
        apart = np.log(ratios) @ (OPPONENT.T * np.float32([1.2, 4, 4]))
        dyed = np.exp(-(np.einsum("ij,ij->i", apart, apart) ** 2)) * ~skin
        # Brightening a dark colour at full contrast would leave noise, by which to tell the decoy.
        contrast = min(1, np.sqrt(old.mean() / new.mean()))
        # Like skin, real cloth is more saturated in its folds.
        shading = (ratios @ OPPONENT.T[:, :1]) ** (contrast * (1 + rng.uniform(0, 1.5) * absorbed))
        return rgb + dyed[:, None] * (shading * new - rgb) - network.DARK_NOISE

    def _near_skin(self, skin):
        """A pixel of the background near a random one of skin."""
        start = self.grid[:, self.rng.choice(np.flatnonzero(skin[: self.GRID]))]
        aim = np.float32(self.rng.normal(start, DECOY_DISTANCE))
        return np.where(skin[: self.GRID], np.inf, abs(self.grid - aim[:, None]).sum(axis=0)).argmin()

    def _darkened(self, rgb, skin):
        """Make light skin darker and leave the rest, since the pictures show more light skin than dark."""
        if self.rng.random() < DARKENED and skin.any() and rgb[skin].mean() > 0.4:
            rgb[skin] = rgb[skin].clip(0) ** self.rng.uniform(1, 1.25) * self.rng.uniform(0.4, 0.85)
        return rgb

    def _relit(self, rgb, tint):
        """Vary saturation, exposure, white balance and gamma."""
        rng = self.rng
        saturation, gains = rng.lognormal(-0.08, 0.16), rng.lognormal(-0.05, 0.18) * rng.lognormal(0, tint, 3)
        mixing = (saturation * np.eye(3) + (1 - saturation) / 3) * gains
        return (rgb @ np.float32(mixing)).clip(1e-4, 1) ** rng.lognormal(0, 0.15)


def _square(side):
    """(2, side * side) coordinates of a grid round 0."""
    return np.indices((side, side), np.float32).reshape(2, -1) - (side - 1) / 2


def color_codes(views, count):
    """The stored histograms of background and skin."""
    cells = [colors.cells(rgb) + colors.CELLS * skin for rgb, skin in (views.plain() for _ in range(count))]
    counts = np.bincount(np.concatenate(cells), minlength=2 * colors.CELLS).astype(np.float32)
    counts = ndimage.gaussian_filter(counts.reshape(2, *[colors.SIDE] * 3), (0, 1, 1, 1)).reshape(2, -1)
    return colors.encode(counts / counts.sum(axis=1, keepdims=True))


def loss_gradients(layers, odds, batch):
    """The gradient, for each layer, of the cross-entropy on a list of views."""
    rgb, skin = map(np.stack, zip(*batch, strict=True))
    by_color = odds[colors.cells(rgb)]
    grid, grid_odds = (
        values[:, : Views.GRID].reshape(len(batch), 2 * VIEW_CELLS, 2 * VIEW_CELLS, *values.shape[2:])
        for values in (rgb, by_color)
    )
    rgb, by_color, skin = (
        values[:, Views.GRID :].reshape(len(batch), TARGETS, VIEW_CELLS, VIEW_CELLS, *values.shape[2:])
        for values in (rgb, by_color, skin)
    )
    tape = []
    planes = network.planes(layers, network.features(grid, grid_odds), tape)
    terms = np.concatenate([rgb, np.ones_like(rgb[..., :1])], axis=-1)
    chances = special.expit(np.einsum("nthwc,nhwc->nthw", terms, planes) + by_color)
    errors = (chances - skin) / skin.size
    return backward(layers, tape, np.einsum("nthwc,nthw->nhwc", terms, errors))


def backward(layers, tape, slope):
    """Each layer's gradient, from the ``slope`` of the loss against the planes: `network.planes` reversed."""
    cells, _ = tape[-1]
    slope = _rows(slope) @ network.TO_PLANE.T
    gradients = [_gradient(_rows(cells), slope)]
    slope = (slope @ layers[-1][:-1].T).reshape(cells.shape)
    depth, levels = len(network.WIDTHS), []
    for number in reversed(range(1, 2 * depth)):
        slope, gradient = _unconvolve(slope, layers[number], *tape[number])
        gradients.append(gradient)
        if number > depth:
            levels.append(slope)
            slope = 4 * network.halve(slope)
        elif number < depth:
            slope = levels.pop() + network.double(slope / 4)
    # Nothing needs the slope against the features, which would be the dearest of all.
    features, made = tape[0]
    return [_gradient(network.neighborhoods(features), _rows(slope * (made > 0))), *gradients[::-1]]


def _gradient(inputs, slope):
    return np.vstack([inputs.T @ slope, _total(slope)])


def _total(slope):
    """The sum over cells, which as a product is many times faster than NumPy's sum."""
    return np.ones(len(slope), slope.dtype) @ slope


def _unconvolve(slope, layer, given, made):
    """The slope against a convolution's input, and its layer's gradient."""
    slope = slope * (made > 0)
    around = network.neighborhoods(slope)
    gradient = np.vstack([_mirrored(around.T @ _rows(given)), _total(_rows(slope))])
    return (around @ _mirrored(layer[:-1])).reshape(given.shape), gradient


def _mirrored(weights):
    """A convolution's transpose: its taps reversed, and its inputs and outputs exchanged."""
    return _rows(weights.reshape(9, -1, weights.shape[1])[::-1].transpose(0, 2, 1))


def _rows(array):
    return array.reshape(-1, array.shape[-1])


class Optimizer:
    """Momentum, with each convolution's step made orthogonal (Muon), which suits a short training."""

    def __init__(self, layers):
        self.layers = layers
        self.means = [np.zeros_like(layer) for layer in layers]
        self.squares = [np.zeros_like(layer) for layer in layers]
        self.count = 0

    def step(self, gradients, rate):
        """Move the layers, in place."""
        self.count += 1
        length = max(np.sqrt(sum(np.vdot(gradient, gradient) for gradient in gradients)), LONGEST_GRADIENT)
        for layer, raw, mean, square in zip(self.layers, gradients, self.means, self.squares, strict=True):
            gradient = raw / length
            mean += (1 - MOMENTUM) * (gradient - mean)
            square += (1 - ADAM_MEMORY) * (gradient**2 - square)
            move = ADAM_RATE * mean / np.sqrt(square / (1 - ADAM_MEMORY**self.count) + 1e-16)
            if layer is not self.layers[-1]:
                ahead = MOMENTUM * mean + (1 - MOMENTUM) * gradient
                move[:-1] = _orthogonal(ahead[:-1]) + DECAY * layer[:-1]
            layer -= rate * move


def _orthogonal(matrix):
    """The matrix with its singular values set to 1, but for those that are nearly 0."""
    values, vectors = np.linalg.eigh(matrix.T @ matrix)
    return matrix @ (vectors / np.sqrt(values.clip(0) + 1e-5 * values[-1] + 1e-20) @ vectors.T)


def random_layers(rng):
    """Layers to start from. The last one is small, so that colour alone decides at first."""
    layers = [np.float32(rng.normal(0, np.sqrt(1.5 / shape[0]), shape)) for shape in network.LAYER_SHAPES]
    layers[-1] /= 10
    for layer in layers:
        layer[-1] = 0
    return layers


def train(folders, steps=STEPS):
    """A skin model from {folder: [(image, skin mask), ...]}."""
    rng = np.random.default_rng(0)
    views = Views(folders, rng)
    codes = color_codes(views, min(HISTOGRAM_VIEWS, steps * BATCH))
    odds, layers = colors.odds(codes), random_layers(rng)
    optimizer = Optimizer(layers)
    for step in range(steps):
        rate = RATE * min((step + 1) / WARM_UP, 1, (1 - step / steps) / COOL_DOWN)
        optimizer.step(loss_gradients(layers, odds, [views.hard() for _ in range(BATCH)]), rate)
    return SkinSegmenter.from_weights(layers, codes, SOURCES)


def main():
    parser = argparse.ArgumentParser(description="Train the built-in skin model, and replace its file.")
    parser.add_argument("data", type=Path, help="folder with skin/people, skin/hands and skin/abdomen")
    train(read_folders(parser.parse_args().data)).save(BUILT_IN["skin"], overwrite=True)
    print(f"Wrote {BUILT_IN['skin']}")


if __name__ == "__main__":
    main()
