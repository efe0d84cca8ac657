#!/usr/bin/env python3
"""Trains digits.prototxt, and writes its caffemodel and samples beside it. Needs numpy, scikit-learn and protoc."""

import subprocess
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sklearn.datasets import load_digits

Array = NDArray[np.float64]
Labels = NDArray[np.int64]

HERE = Path(__file__).resolve().parent
HELD_OUT = 360
EPOCHS = 30
BATCH = 32
PIXEL_AXES = (0, 2, 3)


class Parameter:
    def __init__(self, value: Array) -> None:
        self.value = value
        self.velocity = np.zeros_like(value)

    def descend(self, gradient: Array, rate: float) -> None:
        self.velocity = 0.9 * self.velocity - rate * (gradient + 1e-3 * self.value)
        self.value = self.value + self.velocity


def windows(x: Array) -> Array:
    """N x C x H x W x 3 x 3, over a border of zeros."""
    return sliding_window_view(np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1))), (3, 3), axis=(2, 3))


def convolve(x: Array, kernels: Array) -> Array:
    return np.tensordot(windows(x), kernels, ((1, 4, 5), (1, 2, 3))).transpose(0, 3, 1, 2)


class Unit:
    """Convolution, BatchNorm, Scale and ReLU."""

    def __init__(self, inputs: int, outputs: int, random: np.random.Generator) -> None:
        self.kernels = Parameter(random.normal(0, np.sqrt(2 / (9 * inputs)), (outputs, inputs, 3, 3)))
        self.gain = Parameter(np.ones((1, outputs, 1, 1)))
        self.shift = Parameter(np.zeros((1, outputs, 1, 1)))

    def forward(self, x: Array, measure: bool) -> Array:
        """With `measure`, takes new statistics from this batch."""
        sums = convolve(x, self.kernels.value)
        if measure:
            self.mean: Array = sums.mean(PIXEL_AXES, keepdims=True)
            self.variance: Array = sums.var(PIXEL_AXES, keepdims=True)
        self.x = x
        self.deviation = np.sqrt(self.variance + 1e-5)
        self.normal = (sums - self.mean) / self.deviation
        self.y: Array = np.maximum(self.normal * self.gain.value + self.shift.value, 0)
        return self.y

    def learn(self, dy: Array, rate: float) -> Array:
        """Takes one step, and returns the gradient of the input."""
        dy = dy * (self.y > 0)
        dshift = dy.sum(PIXEL_AXES, keepdims=True)
        dgain = (dy * self.normal).sum(PIXEL_AXES, keepdims=True)
        pixels = dy.size / dshift.size
        dsums = (dy - (dshift + self.normal * dgain) / pixels) * self.gain.value / self.deviation
        dx = convolve(dsums, self.kernels.value[:, :, ::-1, ::-1].swapaxes(0, 1))
        self.kernels.descend(np.tensordot(dsums, windows(self.x), (PIXEL_AXES, PIXEL_AXES)), rate)
        self.gain.descend(dgain, rate)
        self.shift.descend(dshift, rate)
        return dx


class Net:
    def __init__(self, random: np.random.Generator) -> None:
        self.units = [Unit(1, 16, random), Unit(16, 32, random)]
        self.weights = Parameter(random.normal(0, 0.01, (10, 32 * 4 * 4)))
        self.bias = Parameter(np.zeros(10))

    def forward(self, x: Array, measure: bool = False) -> Array:
        for unit in self.units:
            x = unit.forward(x, measure)
        cells = x.reshape(-1, 32, 4, 2, 4, 2)
        pooled = cells.max((3, 5), keepdims=True)
        self.winners = cells == pooled
        self.features = pooled.reshape(len(x), -1)
        scores = self.features @ self.weights.value.T + self.bias.value
        odds = np.exp(scores - scores.max(1, keepdims=True))
        return np.asarray(odds / odds.sum(1, keepdims=True))

    def learn(self, x: Array, labels: Labels, rate: float) -> None:
        dscores = (self.forward(x, measure=True) - np.eye(10)[labels]) / len(x)
        dy = (self.winners * (dscores @ self.weights.value).reshape(-1, 32, 4, 1, 4, 1)).reshape(-1, 32, 8, 8)
        self.weights.descend(dscores.T @ self.features, rate)
        self.bias.descend(dscores.sum(0), rate)
        for unit in reversed(self.units):
            dy = unit.learn(dy, rate)

    def blobs_by_layer(self) -> dict[tuple[str, str], list[Array]]:
        layers = {}
        for number, unit in enumerate(self.units, 1):
            layers[f"conv{number}", "Convolution"] = [unit.kernels.value]
            layers[f"bn{number}", "BatchNorm"] = [unit.mean.ravel(), unit.variance.ravel(), np.ones(1)]
            layers[f"scale{number}", "Scale"] = [unit.gain.value.ravel(), unit.shift.value.ravel()]
        layers["fc", "InnerProduct"] = [self.weights.value, self.bias.value]
        return layers


def caffemodel(net: Net) -> bytes:
    text = 'name: "digits"'
    for (name, kind), blobs in net.blobs_by_layer().items():
        stored = " ".join(f"blobs {{ shape {{ dim: {list(b.shape)} }} data: {b.ravel().tolist()} }}" for b in blobs)
        text += f' layer {{ name: "{name}" type: "{kind}" {stored} }}'
    command = ["protoc", "--encode=netc.caffe.pb.NetParameter", "caffe.proto"]
    return subprocess.check_output(command, input=text.encode(), cwd=HERE.parent / "proto")


def main() -> None:
    pixels, labels = load_digits(return_X_y=True)
    images = pixels.reshape(-1, 1, 8, 8)
    count = len(images) - HELD_OUT
    random = np.random.default_rng(0)
    net = Net(random)
    for epoch in range(EPOCHS):
        for batch in np.array_split(random.permutation(count), count // BATCH):
            net.learn(images[batch], labels[batch], rate=0.02 * (1 - epoch / EPOCHS))
    net.forward(images[:count], measure=True)

    probabilities = net.forward(images[count:])
    right = np.count_nonzero(probabilities.argmax(1) == labels[count:])
    print(f"{right} of {HELD_OUT} held-out digits right; the sample is a {labels[count]}")
    (HERE / "digits.caffemodel").write_bytes(caffemodel(net))
    sample = images[count : count + 1].astype("<f4")
    sample.tofile(HERE / "input.bin")
    np.save(HERE / "input.npy", sample)
    np.save(HERE / "held_out_images.npy", images[count:].astype(np.uint8))
    np.save(HERE / "held_out_labels.npy", labels[count:].astype(np.uint8))


if __name__ == "__main__":
    main()
