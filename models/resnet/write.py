#!/usr/bin/env python3
"""Writes ResNet-18 and ResNet-50 in Caffe's format, from timm's ImageNet weights on Hugging Face."""

import argparse
import json
from pathlib import Path

import numpy as np
from caffe_net import Net
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

Array = NDArray[np.float32]

BLOCKS = {"resnet18": (2, 2, 2, 2), "resnet50": (3, 4, 6, 3)}
LABELS_REPOSITORY = "microsoft/resnet-50"  # timm's repositories do not name ImageNet's classes.


def timm_name(name: str) -> str:
    return f"{name}.a1_in1k"


def unit(net: Net, names: tuple[str, str], x: str, outputs: int, size: int, stride: int) -> str:
    return net.batch_norm(names[1], net.convolution(names[0], x, outputs, size, stride, bias_term=False))


def block(net: Net, name: str, x: str, convolutions: list[tuple[int, int, int]], project: bool) -> str:
    """`convolutions` are the outputs, size and stride of each."""
    y = x
    for number, convolution in enumerate(convolutions, 1):
        y = unit(net, (f"{name}.conv{number}", f"{name}.bn{number}"), y if number == 1 else net.relu(y), *convolution)
    if project:
        stride = max(stride for _, _, stride in convolutions)
        x = unit(net, (f"{name}.downsample.0", f"{name}.downsample.1"), x, convolutions[-1][0], 1, stride)
    return net.relu(net.layer(name, "Eltwise", x, y))


def resnet(name: str, mean: list[float]) -> Net:
    """Its layers have the names of timm's modules."""
    net = Net(name)
    x = net.input([1, 3, 224, 224], transform_param={"mean_value": mean})
    x = net.relu(unit(net, ("conv1", "bn1"), x, 64, 7, 2))
    x = net.pool("maxpool", x, "MAX", 3, 2, pad=1, round_mode="FLOOR")
    bottleneck = name == "resnet50"
    for stage, blocks in enumerate(BLOCKS[name]):
        width = 64 << stage
        for index in range(blocks):
            stride = 2 if stage > 0 and index == 0 else 1
            strided = (width, 3, stride)
            convolutions = [(width, 1, 1), strided, (4 * width, 1, 1)] if bottleneck else [strided, (width, 3, 1)]
            x = block(net, f"layer{stage + 1}.{index}", x, convolutions, index == 0 and (bottleneck or stage > 0))
    net.layer("prob", "Softmax", net.inner_product("fc", net.global_average("global_pool", x), 1000))
    return net


def blobs_of(name: str, kind: str, state: dict[str, Array]) -> list[Array]:
    module = name.removesuffix(".scale")
    if kind == "BatchNorm":
        return [state[f"{module}.running_mean"], state[f"{module}.running_var"], np.ones(1, np.float32)]
    return [state[key] for key in (f"{module}.weight", f"{module}.bias") if key in state]


def write_model(name: str, folder: Path) -> Path:
    """Returns the prototxt's path. The caffemodel lies beside it."""
    repository = f"timm/{timm_name(name)}"
    config = json.loads(Path(hf_hub_download(repository, "config.json")).read_bytes())["pretrained_cfg"]
    state = load_file(hf_hub_download(repository, "model.safetensors"))

    # The first layer absorbs the scaling and the order of colours, so that the net takes Caffe's usual BGR from 0 to
    # 255. It cannot absorb the mean, because it pads with zeros.
    deviation = 255 * np.array(config["std"], np.float32).reshape(3, 1, 1)
    state["conv1.weight"] = (state["conv1.weight"] / deviation)[:, ::-1]
    net = resnet(name, [255 * mean for mean in reversed(config["mean"])])

    prototxt = folder / f"{name}.prototxt"
    prototxt.write_text(net.prototxt())
    for layer in net.message.layer:
        for blob in blobs_of(layer.name, layer.type, state):
            layer.blobs.add(shape={"dim": blob.shape}, data=blob.ravel().tolist())
    unfinished = prototxt.with_suffix(".part")
    unfinished.write_bytes(net.message.SerializeToString())
    unfinished.replace(prototxt.with_suffix(".caffemodel"))
    return prototxt


def write_labels(folder: Path) -> None:
    names = json.loads(Path(hf_hub_download(LABELS_REPOSITORY, "config.json")).read_bytes())["id2label"]
    (folder / "labels.txt").write_text("".join(names[str(index)].split(",")[0] + "\n" for index in range(len(names))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=BLOCKS, action="append", help="repeatable; default: both")
    parser.add_argument("--output-dir", type=Path, default=Path(__file__).parent, help="default: this script's folder")
    arguments = parser.parse_args()
    try:
        arguments.output_dir.mkdir(parents=True, exist_ok=True)
        write_labels(arguments.output_dir)
        for name in arguments.model or BLOCKS:
            print(f"wrote {write_model(name, arguments.output_dir)} and its caffemodel")
    except OSError as error:
        raise SystemExit(f"write.py: {error}") from None


if __name__ == "__main__":
    main()
