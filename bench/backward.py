"""Times a forward and a backward pass of netrun, `caffe time` and PyTorch on the CPU, in fp32.

Each goes from a batch of pictures to the loss, and from there to the gradient of every weight. netrun and PyTorch have
the same weights and pictures, and their losses and first layers' gradients must agree. Needs numpy, protobuf and torch.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from architectures import BEFORE_RELU, alexnet, classify, halve, normalized
from caffe_net import Net
from torch.nn import functional

TOLERANCE = 2e-2  # Of the gradient's length. Rounding flips a few ReLUs, and each flip changes the gradient.
LAST_SCALE = 0.2  # Of each residual branch, so that a seeded ResNet's values keep their size.

Weights = dict[str, list[torch.Tensor]]


def resnet50(net: Net, stored_statistics: bool) -> None:
    """As its authors published it for Caffe, with each stride in a 1x1 layer."""

    def linear(name: str, x: str, outputs: int, stride: int = 1) -> str:
        y = net.convolution(name, x, outputs, 1, stride, bias_term=False, weight_filler=BEFORE_RELU)
        return net.batch_norm(f"{name}.bn", y)

    x = halve(net, normalized(net, "conv1", net.input([1, 3, 224, 224]), 64, 7, 2))
    for stage, blocks in enumerate((3, 4, 6, 3)):
        for index in range(blocks):
            name, width, stride = f"res{stage}.{index}", 64 << stage, 2 if stage > 0 and index == 0 else 1
            y = normalized(net, f"{name}.3x3", normalized(net, f"{name}.1x1", x, width, 1, stride), width, 3)
            y = linear(f"{name}.last", y, 4 * width)
            net.message.layer[-1].scale_param.filler.value = LAST_SCALE
            x = net.relu(net.layer(name, "Eltwise", x if index else linear(f"{name}.side", x, 4 * width, stride), y))
    classify(net, x)
    for layer in net.message.layer:
        if layer.type == "BatchNorm":
            layer.batch_norm_param.use_global_stats = stored_statistics


NETS: dict[str, Callable[[Net], None]] = {
    "alexnet": alexnet,
    "resnet50": partial(resnet50, stored_statistics=False),
    "resnet50_frozen": partial(resnet50, stored_statistics=True),
}


def with_loss(name: str, batch: int) -> Net:
    NETS[name](net := Net(name))
    data, scores = net.message.layer[0], net.message.layer.pop().bottom[0]
    data.input_param.shape[0].dim[0] = batch
    data.input_param.shape.add(dim=[batch])
    data.top.append("label")
    net.layer("loss", "SoftmaxWithLoss", scores, "label")
    return net


def torch_loss(net: Net, weights: Weights, images: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Draws each layer's weights when it first meets it. A BatchNorm and its Scale are one call."""
    blobs = {"data": images}
    layers = net.message.layer
    for index, layer in enumerate(layers[1:], 1):
        x = blobs[layer.bottom[0]]
        if layer.name not in weights:
            weights[layer.name] = seeded_blobs(layer, x)
        own = weights[layer.name]
        if layer.type == "Convolution":
            p = layer.convolution_param
            x = functional.conv2d(x, *own, stride=p.stride[0], padding=p.pad[0], groups=p.group)
        elif layer.type == "InnerProduct":
            x = functional.linear(x.flatten(1), *own)
        elif layer.type == "Scale":
            is_stored = layers[index - 1].batch_norm_param.use_global_stats
            mean, variance = weights[layers[index - 1].name][:2] if is_stored else (None, None)
            x = functional.batch_norm(x, mean, variance, *own, training=not is_stored)
        elif layer.type == "ReLU":
            x = torch.relu_(x)
        elif layer.type == "LRN":
            x = functional.local_response_norm(x, layer.lrn_param.local_size, layer.lrn_param.alpha)
        elif layer.type == "Pooling":
            p = layer.pooling_param
            x = (
                x.mean((2, 3))
                if p.global_pooling
                else functional.max_pool2d(x, p.kernel_size, p.stride, ceil_mode=True)
            )
        elif layer.type == "Eltwise":
            x = x + blobs[layer.bottom[1]]
        elif layer.type == "SoftmaxWithLoss":
            x = functional.cross_entropy(x, labels)
        blobs[layer.top[0]] = x
    return blobs["loss"]


def seeded_blobs(layer: Any, x: torch.Tensor) -> list[torch.Tensor]:  # noqa: ANN401
    blobs = []
    if layer.type == "BatchNorm":
        return [torch.zeros(x.shape[1]), torch.ones(x.shape[1]), torch.ones(1)]
    if layer.type == "Scale":
        blobs = [torch.full([x.shape[1]], layer.scale_param.filler.value or 1.0), torch.zeros(x.shape[1])]
    elif layer.type in ("Convolution", "InnerProduct"):
        p = layer.convolution_param if layer.type == "Convolution" else layer.inner_product_param
        each = [x.shape[1] // p.group, *2 * [p.kernel_size[0]]] if layer.type == "Convolution" else [x[0].numel()]
        blobs = [torch.nn.init.kaiming_normal_(torch.empty(p.num_output, *each))]
        blobs += [torch.zeros(p.num_output)] * p.bias_term
    return [blob.requires_grad_() for blob in blobs]


def write_weights(weights: Weights, folder: Path) -> list[str]:
    """Gives the options by which netrun reads them."""
    options = []
    for name, blobs in weights.items():
        paths = [folder / f"{name}.{index}.npy" for index in range(len(blobs))]
        for path, blob in zip(paths, blobs, strict=True):
            np.save(path, blob.detach().numpy())
        options += [f"--set-weights={name}={','.join(map(str, paths))}"] * bool(blobs)
    return options


def time_torch(net: Net, weights: Weights, images: torch.Tensor, labels: torch.Tensor, repeat: int) -> float:
    """The better of its two layouts."""
    medians = []
    for layout in (torch.contiguous_format, torch.channels_last):
        laid_out = {
            name: [blob.detach().to(memory_format=layout).requires_grad_() if blob.dim() == 4 else blob for blob in own]
            for name, own in weights.items()
        }
        learnt = [blob for own in laid_out.values() for blob in own if blob.requires_grad]
        pictures, samples = images.to(memory_format=layout), []
        for _ in range(1 + repeat):
            start = time.perf_counter()
            torch.autograd.grad(torch_loss(net, laid_out, pictures, labels), learnt)
            samples.append(1000 * (time.perf_counter() - start))
        medians.append(statistics.median(samples[1:]))
    return min(medians)


def call(*command: str | Path, threads: int) -> subprocess.CompletedProcess[str]:
    counts = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads))
    done = subprocess.run(command, env=os.environ | counts, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"backward.py: {command[0]} failed:\n{done.stderr[-2000:]}")
    return done


def time_caffe(prototxt: Path, arguments: argparse.Namespace) -> float:
    """The mean, which is all that it gives. It has an untimed pass of its own."""
    options = [f"-model={prototxt}", f"-iterations={arguments.repeat}"]
    log = call(arguments.caffe, "time", *options, threads=arguments.threads).stderr
    return float(re.findall(r"Average Forward-Backward: (\S+) ms", log)[0])


def time_netrun(
    model: list[str | Path], folder: Path, expected: dict[str, Any], arguments: argparse.Namespace
) -> float:
    netrun = partial(call, arguments.netrun, *model, f"--threads={arguments.threads}", threads=arguments.threads)
    np.save(folder / "one.npy", np.float32(1))
    netrun(f"--top-diff=loss={folder / 'one.npy'}", f"--output-dir={folder / 'out'}")
    for name, values in expected.items():
        error = np.linalg.norm(np.load(folder / "out" / f"{name}.npy") - values) / np.linalg.norm(values)
        if not error <= TOLERANCE:
            raise SystemExit(f"backward.py: netrun's {name} differs from PyTorch's by {error:.2g} of its length")
    return float(
        json.loads(netrun("--backward", f"--repeat={arguments.repeat}", "--json").stdout)["latency_ms"]["median"]
    )


def race(name: str, folder: Path, arguments: argparse.Namespace) -> None:
    net = with_loss(name, arguments.batch)
    (prototxt := folder / "net.prototxt").write_text(net.prototxt())
    torch.manual_seed(0)
    images, labels = torch.randn(*net.message.layer[0].input_param.shape[0].dim), torch.randint(1000, [arguments.batch])
    np.save(folder / "data.npy", images.numpy())
    np.save(folder / "label.npy", labels.numpy())
    weights: Weights = {}
    loss = torch_loss(net, weights, images, labels)
    expected = {"loss": loss.item(), "diff/conv1.0": torch.autograd.grad(loss, weights["conv1"][0])[0].numpy()}
    model: list[str | Path] = [prototxt, folder / "data.npy", folder / "label.npy", *write_weights(weights, folder)]

    ours = time_netrun(model, folder, expected, arguments)
    peers = [time_caffe(prototxt, arguments)] if arguments.caffe else []
    peers.append(time_torch(net, weights, images, labels, arguments.repeat))
    print(f"| {name} | {ours:.1f} |", *(f"{ms:.1f} | {ms / ours:.2f}x |" for ms in peers), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nets", nargs="+", choices=NETS, default=list(NETS))
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--repeat", type=int, default=10)
    parser.add_argument("--caffe", type=Path, help="BVLC Caffe's program; without it, Caffe is left out")
    parser.add_argument("--netrun", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/netrun")
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)  # As netrun does.
    torch.set_num_threads(arguments.threads)

    peers = ["caffe time"] * bool(arguments.caffe) + [f"PyTorch {torch.__version__}"]
    print("| net | netrun, ms |", *(f"{peer}, ms | ratio |" for peer in peers))
    print("|---|--:|" + "--:|--:|" * len(peers))
    for name in arguments.nets:
        with tempfile.TemporaryDirectory() as folder:
            race(name, Path(folder), arguments)


if __name__ == "__main__":
    main()
