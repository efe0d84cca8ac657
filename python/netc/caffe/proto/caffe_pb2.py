"""Caffe's messages, as classes of the protobuf package, from the schema that the library was built with."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ... import _core

try:
    from google.protobuf import descriptor_pb2, descriptor_pool
    from google.protobuf.internal import builder
except ImportError as error:
    raise ImportError("caffe_pb2 needs protobuf 3.20 or later; run: pip install 'netc[caffe]'") from error


def _move_to_caffes_package(messages: Iterable[Any], engine: Any) -> None:  # noqa: ANN401
    for message in messages:
        for field in message.field:
            if field.type_name.endswith(".Engine"):  # Caffe declares it in each message that uses it.
                message.enum_type.append(engine)
                field.type_name = f".caffe.{message.name}.Engine"
            elif field.type_name:
                field.type_name = field.type_name.replace(".netc.caffe.pb.", ".caffe.")


def _schema() -> bytes:
    files = descriptor_pb2.FileDescriptorSet.FromString(Path(_core.__file__).with_name("caffe.desc").read_bytes()).file
    schema = descriptor_pb2.FileDescriptorProto(name="caffe.proto", package="caffe")
    enums = {enum.name: enum for file in files for enum in file.enum_type}
    schema.message_type.extend(message for file in files for message in file.message_type)
    _move_to_caffes_package(schema.message_type, enums.pop("Engine"))
    schema.enum_type.extend(enums.values())
    return bytes(schema.SerializeToString())


# A pool of its own, since the program may bring another copy of Caffe's schema.
DESCRIPTOR = descriptor_pool.DescriptorPool().AddSerializedFile(_schema())
builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
