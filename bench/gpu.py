"""Times netrun on a GPU and PyTorch with cuDNN on the same nets in fp32, and checks that their outputs agree.

PyTorch runs the net's ONNX export call by call, so it too has BatchNorm folded in. For both, a run goes from the input
in the host's memory to the output there.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import write
from architectures import SEEDED
from caffe_net import Net
from contest import TOLERANCE, Array, Contest, NoResultError, stand_in
from torch.nn import functional

NETS = ["resnet50", "mobilenet_v1", "vgg16"]


def torch_call(node: onnx.NodeProto) -> Callable[..., torch.Tensor]:
    given: dict[str, Any] = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    pads, strides = given.get("pads", [0, 0])[:2], given.get("strides", [1, 1])
    calls: dict[str, Callable[..., torch.Tensor]] = {
        "Add": torch.add,
        "Conv": lambda x, w, b=None: functional.conv2d(x, w, b, strides, pads, groups=given.get("group", 1)),
        "Flatten": lambda x: x.flatten(1),
        "Gemm": lambda x, w, b=None: functional.linear(x, w if given.get("transB") else w.T, b),
        "GlobalAveragePool": lambda x: x.mean((2, 3), keepdim=True),
        "MaxPool": lambda x: functional.max_pool2d(x, given["kernel_shape"], strides, pads),
        "Relu": torch.relu_,
        "Softmax": lambda x: x.softmax(given.get("axis", -1)),
    }
    if node.op_type not in calls:
        raise NoResultError(f"there is no call of PyTorch here for {node.op_type}")
    return calls[node.op_type]


def time_torch(graph: onnx.GraphProto, images: Array, device: str, untimed: int, timed: int) -> tuple[float, Array]:
    weights = {each.name: torch.tensor(onnx.numpy_helper.to_array(each), device=device) for each in graph.initializer}
    steps = [(torch_call(node), list(node.input), node.output[0]) for node in graph.node]
    first, last = graph.input[0].name, graph.output[0].name
    samples = []
    with torch.inference_mode():
        for _ in range(untimed + timed):
            start = time.perf_counter()
            blobs = weights | {first: torch.from_numpy(images).to(device)}
            for call, inputs, output in steps:
                blobs[output] = call(*[blobs[name] for name in inputs])
            result = blobs[last].cpu().numpy()
            samples.append(1000 * (time.perf_counter() - start))
    return statistics.median(samples[untimed:]), result


def race(name: str, folder: Path, arguments: argparse.Namespace) -> None:
    if name in SEEDED:
        SEEDED[name](net := Net(name))
        (folder / "net.prototxt").write_text(net.prototxt())
        contest = Contest(folder, [folder / "net.prototxt", "--random-weights"])
    else:
        contest = Contest(folder, [write.write_model(name, folder)])
    ((blob, shape),) = contest.input_shapes.items()
    untimed = arguments.repeat // 5 + 1
    options = [f"--device={arguments.device}", f"--warmup={untimed}", f"--repeat={arguments.repeat}"]
    for batch in arguments.batches:
        np.save(contest.inputs[blob], images := stand_in([batch, *shape[1:]], None))
        ours, outputs = contest.run_netrun(*options, *["--tune"] * arguments.tune)
        theirs, expected = time_torch(contest.graph.graph, images, arguments.torch_device, untimed, arguments.repeat)
        (got,) = outputs.values()
        if not np.abs(got - expected).max() <= TOLERANCE * np.abs(expected).max():
            raise NoResultError(f"the two disagree on {name} at a batch of {batch}")
        print(f"| {name} | {batch} | {theirs:.3f} | {ours:.3f} | {theirs / ours:.2f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nets", nargs="+", choices=NETS, default=NETS)
    parser.add_argument("--batches", nargs="+", type=int, default=[1, 32])
    parser.add_argument("--repeat", type=int, default=200)
    parser.add_argument("--tune", action="store_true", help="let netrun search its algorithms, as cuDNN does here")
    parser.add_argument("--device", default="gpu", help="netrun's")
    parser.add_argument("--torch-device", default="cuda")
    arguments = parser.parse_args()
    if arguments.torch_device.startswith("cuda") and not torch.cuda.is_available():
        raise SystemExit("gpu.py: PyTorch finds no CUDA device")
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False

    print(f"| net | batch | PyTorch {torch.__version__}, ms | netrun, ms | ratio |\n|---|--:|--:|--:|--:|")
    for name in arguments.nets:
        with tempfile.TemporaryDirectory() as folder:
            try:
                race(name, Path(folder), arguments)
            except (NoResultError, OSError) as fault:
                raise SystemExit(f"gpu.py: {name}: {fault}") from None


if __name__ == "__main__":
    main()
