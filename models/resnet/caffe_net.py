"""Builds a Caffe net, layer by layer, as a message of the project's own schema. Needs protobuf and protoc."""

import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, message_factory, text_format

SCHEMA = Path(__file__).resolve().parents[2] / "proto"


@cache
def net_parameter() -> Callable[..., Any]:
    command = ["protoc", "--include_imports", "--descriptor_set_out=/dev/stdout", "caffe.proto"]
    files = descriptor_pb2.FileDescriptorSet.FromString(subprocess.check_output(command, cwd=SCHEMA))
    message: Callable[..., Any] = message_factory.GetMessages(files.file)["netc.caffe.pb.NetParameter"]
    return message


class Net:
    """Each method appends layers, and returns the name of the blob that they make."""

    def __init__(self, name: str) -> None:
        self.message = net_parameter()(name=name)

    def prototxt(self) -> str:
        return str(text_format.MessageToString(self.message))

    def layer(self, name: str, kind: str, *bottoms: str, **parameters: object) -> str:
        self.message.layer.add(name=name, type=kind, bottom=bottoms, top=[name], **parameters)
        return name

    def in_place(self, name: str, kind: str, blob: str, **parameters: object) -> str:
        self.message.layer.add(name=name, type=kind, bottom=[blob], top=[blob], **parameters)
        return blob

    def input(self, shape: list[int], **parameters: object) -> str:
        return self.layer("data", "Input", input_param={"shape": [{"dim": shape}]}, **parameters)

    def convolution(self, name: str, x: str, outputs: int, size: int, stride: int = 1, **fields: object) -> str:
        """Pads by half of the kernel, unless `fields` say otherwise."""
        usual = {"num_output": outputs, "kernel_size": [size], "stride": [stride], "pad": [size // 2]}
        return self.layer(name, "Convolution", x, convolution_param=usual | fields)

    def inner_product(self, name: str, x: str, outputs: int, **fields: object) -> str:
        return self.layer(name, "InnerProduct", x, inner_product_param={"num_output": outputs} | fields)

    def batch_norm(self, name: str, x: str) -> str:
        self.in_place(name, "BatchNorm", x)
        return self.in_place(f"{name}.scale", "Scale", x, scale_param={"bias_term": True})

    def relu(self, x: str) -> str:
        return self.in_place(f"{x}.relu", "ReLU", x)

    def pool(self, name: str, x: str, method: str, size: int, stride: int, **fields: object) -> str:
        usual = {"pool": method, "kernel_size": size, "stride": stride}
        return self.layer(name, "Pooling", x, pooling_param=usual | fields)

    def global_average(self, name: str, x: str) -> str:
        return self.layer(name, "Pooling", x, pooling_param={"pool": "AVE", "global_pooling": True})
