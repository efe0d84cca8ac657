"""Small nets with seeded weights, in the forms of well-known ones."""

import cv2
import numpy as np


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def field(number, payload):
    return varint(number << 3 | 2) + varint(len(payload)) + payload


class Net:
    """Each method appends layers, and returns the name of the blob that they make."""

    def __init__(self, shape, name="data"):
        dims = " ".join(f"dim: {size}" for size in shape)
        self.prototxt = f'input: "{name}" input_shape {{ {dims} }}\n'
        self.blobs = {}
        self.channels = {name: shape[1]}
        self.random = np.random.default_rng(0)

    @property
    def caffemodel(self):
        def blob(values):
            return field(7, field(1, b"".join(map(varint, values.shape)))) + field(5, values.astype("<f4").tobytes())

        return b"".join(
            field(100, field(1, name.encode()) + b"".join(field(7, blob(values)) for values in blobs))
            for name, blobs in self.blobs.items()
        )

    def write(self, folder, stem="net"):
        (folder / f"{stem}.prototxt").write_text(self.prototxt)
        (folder / f"{stem}.caffemodel").write_bytes(self.caffemodel)
        return str(folder / f"{stem}.prototxt"), str(folder / f"{stem}.caffemodel")

    def layer(self, name, kind, bottoms, settings="", tops=None):
        tops = [name] if tops is None else tops
        blobs = " ".join([*(f'bottom: "{blob}"' for blob in bottoms), *(f'top: "{blob}"' for blob in tops)])
        self.prototxt += f'layer {{ name: "{name}" type: "{kind}" {blobs} {settings} }}\n'
        self.channels |= dict.fromkeys(tops, self.channels[bottoms[0]])
        return tops[0] if tops else None

    def weigh(self, name, shape, outputs, gain):
        deviation = gain * np.sqrt(2 * outputs / np.prod(shape))
        self.blobs[name] = [self.random.normal(0, deviation, shape), self.random.normal(0, 0.1, outputs)]

    def conv(self, name, x, outputs, size=3, stride=1, gain=1):
        self.weigh(name, (outputs, self.channels[x], size, size), outputs, gain)
        settings = f"num_output: {outputs} kernel_size: {size} stride: {stride} pad: {size // 2}"
        self.layer(name, "Convolution", [x], f"convolution_param {{ {settings} }}")
        self.channels[name] = outputs
        return name

    def fc(self, name, x, inputs, outputs):
        self.weigh(name, (outputs, inputs), outputs, 1)
        return self.layer(name, "InnerProduct", [x], f"inner_product_param {{ num_output: {outputs} }}")

    def relu(self, x):
        return self.layer(f"{x}_relu", "ReLU", [x], tops=[x])

    def batch_norm(self, x):
        count = self.channels[x]
        self.blobs[f"{x}_bn"] = [self.random.normal(0, 1, count), self.random.uniform(1, 3, count), np.array([2.0])]
        self.blobs[f"{x}_scale"] = [self.random.uniform(0.5, 1.5, count), self.random.normal(0, 0.1, count)]
        self.layer(f"{x}_bn", "BatchNorm", [x], tops=[x])
        return self.layer(f"{x}_scale", "Scale", [x], "scale_param { bias_term: true }", [x])

    def pool(self, name, x, size=2):
        return self.layer(name, "Pooling", [x], f"pooling_param {{ pool: MAX kernel_size: {size} stride: 2 }}")

    def concat(self, name, parts, axis=1):
        self.layer(name, "Concat", parts, f"concat_param {{ axis: {axis} }}")
        self.channels[name] = sum(self.channels[part] for part in parts)
        return name


def detector(threshold=0.01):
    net = Net((1, 3, 300, 300))
    x = net.pool("pool1", net.relu(net.batch_norm(net.conv("conv1", "data", 8, 7, 4, gain=0.02))), 3)
    heads = {"loc": [], "conf": [], "priors": []}
    for level, side in enumerate((40, 100)):
        x = net.relu(net.conv(f"conv{level + 2}", x, 16, 3, 2))
        for head, values in (("loc", 4), ("conf", 2)):
            y = net.conv(f"{head}{level}", x, 3 * values, gain=0.5)
            y = net.layer(f"{y}_perm", "Permute", [y], "permute_param { order: [0, 2, 3, 1] }")
            heads[head].append(net.layer(f"{y}_flat", "Flatten", [y]))
        settings = f"prior_box_param {{ min_size: {side} aspect_ratio: 2 flip: true clip: false "
        settings += "variance: [0.1, 0.1, 0.2, 0.2] offset: 0.5 }"
        heads["priors"].append(net.layer(f"priors{level}", "PriorBox", [x, "data"], settings))
    loc, conf, priors = (net.concat(name, parts, 2 if name == "priors" else 1) for name, parts in heads.items())
    conf = net.layer("conf_rows", "Reshape", [conf], "reshape_param { shape { dim: [0, -1, 2] } }")
    conf = net.layer("conf_flat", "Flatten", [net.layer("conf_prob", "Softmax", [conf], "softmax_param { axis: 2 }")])
    settings = f"""detection_output_param {{
        num_classes: 2 share_location: true background_label_id: 0 nms_param {{ nms_threshold: 0.45 top_k: 40 }}
        code_type: CENTER_SIZE keep_top_k: 50 confidence_threshold: {threshold} }}"""
    net.layer("detection_out", "DetectionOutput", [loc, conf, priors], settings)
    return net


def classifier(classes=8):
    net = Net((1, 3, 67, 67))
    x = net.pool("pool1", net.relu(net.conv("conv1", "data", 12, 7, 4, gain=0.02)), 3)
    x = net.layer("norm1", "LRN", [x], "lrn_param { local_size: 5 alpha: 0.0001 beta: 0.75 }")
    x = net.pool("pool2", net.relu(net.batch_norm(net.conv("conv2", x, 16))))
    x = net.layer("drop6", "Dropout", [net.relu(net.fc("fc6", x, 16 * 4 * 4, 32))], tops=["fc6"])
    net.layer("prob", "Softmax", [net.fc("fc7", x, 32, classes)])
    return net


def colorizer():
    """Its last two layers with weights have none in the caffemodel, and it ends in a Silence."""
    net = Net((1, 1, 56, 56), "data_l")
    x = net.relu(net.conv("conv2", net.relu(net.conv("conv1", "data_l", 8, 3, 2, gain=0.05)), 16, 3, 2))
    x = net.layer("conv8_313_rh", "Scale", [net.conv("conv8_313", x, 313, 1)], "scale_param { bias_term: false }")
    x = net.conv("class8_ab", net.layer("class8_313_rh", "Softmax", [x]), 2, 1)
    del net.blobs[x]
    net.layer("Silence", "Silence", [x], tops=[])
    return net


def pose_net():
    """It declares a size of one pixel, and its last layer and blob have different names."""
    net = Net((1, 3, 1, 1), "image")
    features = net.pool("pool2", net.relu(net.conv("conv2", net.pool("pool1", net.conv("conv1", "image", 8)), 16)))
    x = net.concat("stage1", [net.conv("limbs1", features, 10, 1), net.conv("parts1", features, 6, 1), features])
    branches = [net.conv("parts2", x, 6, 7), net.conv("limbs2", x, 10, 7)]
    net.layer("concat_stage2", "Concat", branches, tops=["net_output"])
    return net


def edge_net():
    net = Net((1, 3, 32, 32))
    x = net.conv("score", net.pool("pool1", net.relu(net.conv("conv1", "data", 8, gain=0.02))), 1, 1)
    net.weigh("upsample", (1, 1, 4, 4), 1, 1)
    x = net.layer("upsample", "Deconvolution", [x], "convolution_param { num_output: 1 kernel_size: 4 stride: 2 }")
    net.layer("edges", "Sigmoid", [net.layer("crop", "Crop", [x, "data"])])
    return net


def picture(height, width, seed=0):
    """Bytes with detail at two scales."""
    random = np.random.default_rng(seed)
    blocks = random.integers(0, 200, (height // 16 + 1, width // 16 + 1, 3)).repeat(16, 0).repeat(16, 1)
    return (blocks[:height, :width] + random.integers(0, 56, (height, width, 3))).astype(np.uint8)


def letterboxed(photo, width, height, border):
    """The blob, where the photo starts in it, and the photo's pixels for each of its own."""
    factor = min(width / photo.shape[1], height / photo.shape[0])
    fitted = cv2.resize(photo, (round(photo.shape[1] * factor), round(photo.shape[0] * factor)))
    top, left = (height - fitted.shape[0]) // 2, (width - fitted.shape[1]) // 2
    frame = np.full((height, width, 3), border, np.float32)
    frame[top : top + fitted.shape[0], left : left + fitted.shape[1]] = fitted
    return frame.transpose(2, 0, 1)[None] / 255, np.array([left, top]), np.divide(photo.shape, fitted.shape)[1::-1]


def noise(*shape):
    return np.random.default_rng(shape).normal(0, 50, shape).astype(np.float32)


def assert_close(got, expected):
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(got, expected, rtol=0, atol=1e-4 * np.abs(expected).max())
