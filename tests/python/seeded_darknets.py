"""Small Darknet nets with seeded weights."""

import numpy as np


class Darknet:
    def __init__(self, first=""):
        self.cfg = f"[net] width=64 height=32 channels=3 {first}"
        self._random = np.random.default_rng(0)
        self._blobs = [np.array([0, 2, 0, 0, 0], np.int32)]

    def add(self, sections):
        self.cfg += f" {sections}"
        return self

    def conv(self, inputs, filters, activation, size=3, more="", normalized=True):
        self._blobs.append(self._random.normal(0, 0.3, filters))
        if normalized:
            self._blobs += [self._random.uniform(low, low + 1, filters) for low in (0.5, -0.5, 0.5)]
        self._blobs.append(self._random.normal(0, (1.5 / inputs) ** 0.5 / size, filters * inputs * size**2))
        keys = f"batch_normalize={normalized:d} filters={filters} size={size} pad=1 activation={activation} {more}"
        return self.add(f"[convolutional] {keys}")

    def write(self, folder):
        (folder / "net.cfg").write_text("\n".join(self.cfg.split()))
        floats = np.concatenate(self._blobs[1:]).astype(np.float32)
        (folder / "net.weights").write_bytes(self._blobs[0].tobytes() + floats.tobytes())
        return str(folder / "net.cfg"), str(folder / "net.weights")


HEAD = "[yolo] classes=3 num=4 anchors=6,9,12,8,20,18,30,24"


def yolov4(first=""):
    net = Darknet(first).conv(3, 8, "mish", more="stride=2").conv(8, 8, "leaky").add("[shortcut] from=-2")
    net.add("[route] layers=-1 groups=2 group_id=1").conv(4, 8, "swish").add("[maxpool] size=2 stride=2")
    net.add("[maxpool] size=5 stride=1 [route] layers=-2 [maxpool] size=2 stride=1 [route] layers=-1,-3,5")
    net.conv(24, 16, "linear", 1, normalized=False).add(f"{HEAD} mask=2,3 scale_x_y=1.1")
    net.add("[route] layers=5 [upsample] stride=2 [route] layers=-1,2")
    return net.conv(16, 16, "logistic", normalized=False).add(f"{HEAD} mask=0,1 scale_x_y=2 new_coords=1")


def yolov2():
    net = Darknet().conv(3, 8, "leaky").add("[maxpool] size=2 stride=2 [reorg] stride=2")
    net.conv(32, 16, "linear", 1, normalized=False)
    return net.add("[region] classes=3 num=2 anchors=2,3,4,2 softmax=1 thresh=0.3")


def classifier():
    net = Darknet().conv(3, 8, "relu").add("[avgpool]").conv(8, 8, "logistic", 1).add("[scale_channels] from=-3")
    net.add("[sam] from=0").conv(8, 4, "tanh").add("[shortcut] from=-2 activation=leaky [dropout] [avgpool]")
    return net.conv(4, 5, "linear", 1, normalized=False).add("[softmax] [cost]")


def yolov4_tiny():
    """With a quarter of its channels, and three classes."""
    head = "[yolo] classes=3 num=6 anchors=10,14,23,27,37,58,81,82,135,169,344,319 scale_x_y=1.05"
    net = Darknet().conv(3, 8, "leaky", more="stride=2").conv(8, 16, "leaky", more="stride=2")
    for width in (16, 32, 64):
        half = width // 2
        net.conv(width, width, "leaky").add("[route] layers=-1 groups=2 group_id=1")
        net.conv(half, half, "leaky").conv(half, half, "leaky").add("[route] layers=-1,-2")
        net.conv(width, width, "leaky", 1).add("[route] layers=-6,-1 [maxpool] size=2 stride=2")
    net.conv(128, 128, "leaky").conv(128, 64, "leaky", 1).conv(64, 128, "leaky")
    net.conv(128, 24, "linear", 1, normalized=False).add(f"{head} mask=3,4,5 [route] layers=-4")
    net.conv(64, 32, "leaky", 1).add("[upsample] stride=2 [route] layers=-1,23").conv(96, 64, "leaky")
    return net.conv(64, 24, "linear", 1, normalized=False).add(f"{head} mask=1,2,3")
