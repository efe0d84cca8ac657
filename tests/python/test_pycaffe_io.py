"""caffe.io, caffe_pb2 and NetSpec."""

import io

import cv2
import numpy as np
import pytest
from google.protobuf import text_format
from seeded_nets import assert_close, noise, picture

import netc
from netc import caffe
from netc.caffe import layers, params
from netc.caffe.proto import caffe_pb2

IMAGE = np.array([[0, 8, 2, 4, 9, 1], [3, 5, 7, 0, 6, 2]], np.float32)[..., None]


# The values are those of pycaffe 1.0 with scikit-image 0.15.
@pytest.mark.parametrize(
    ("channels", "order", "expected"),
    [
        (1, 1, [[4.5575, 4.5253]]),
        (3, 1, [[2.0028, 3.5008, 5.2497, 3.0029], [3.501, 6.4977, 1.5024, 3.0012]]),
        (
            3,
            1,
            [
                [1.375, 4.875, 5.75, 2.8958, 3.2708, 6.5625, 5.75, 2.0833],
                [2.125, 4.625, 5.75, 4.1875, 2.3125, 5.4375, 5.25, 2.25],
                [2.875, 4.375, 5.75, 5.4792, 1.3542, 4.3125, 4.75, 2.4167],
            ],
        ),
        (1, 0, [[0, 8, 8, 2, 4, 9, 9, 1], [3, 5, 5, 7, 0, 6, 6, 2]]),
        (2, 1, [[0, 3, 1], [1.5, 3.25, 1.5], [3, 3.5, 2]]),
    ],
)
def test_resize_image(channels, order, expected):
    resized = caffe.io.resize_image(IMAGE.repeat(channels, 2), np.shape(expected), order)
    assert_close(resized, np.dstack([np.float32(expected)] * channels))


def test_load_image_gives_rgb_or_grey_from_0_to_1(tmp_path):
    photo = picture(5, 7)
    cv2.imwrite(str(tmp_path / "alpha.png"), np.dstack([photo, photo[..., 0]]))
    rgb = photo[..., ::-1].astype(np.float32) / 255
    assert_close(caffe.io.load_image(tmp_path / "alpha.png"), rgb)
    assert_close(caffe.io.load_image(tmp_path / "alpha.png", False), rgb @ np.float32([[0.2125], [0.7154], [0.0721]]))
    grey = cv2.imencode(".png", photo[..., 0])[1].tobytes()
    assert_close(caffe.io.load_image(io.BytesIO(grey)), rgb[..., [2, 2, 2]])
    assert_close(caffe.io.load_image(io.BytesIO(grey), color=False), rgb[..., 2:])


def test_oversample_takes_the_corners_and_the_centre_and_then_mirrors_them():
    crops = caffe.io.oversample([np.arange(12).reshape(3, 4, 1)], (1, 2))
    upright = [[0, 1], [2, 3], [8, 9], [10, 11], [5, 6]]
    assert crops.reshape(10, 2).tolist() == upright + [crop[::-1] for crop in upright]


def test_a_transformer_works_in_caffes_order_and_leaves_its_argument_alone():
    transformer = caffe.io.Transformer({"data": [1, 3, 2, 6]})
    transformer.set_input_scale("data", 0.5)
    transformer.set_mean("data", np.array([1, 2, 3]).reshape(3, 1, 1).repeat(9, 1).repeat(9, 2))
    transformer.set_raw_scale("data", 10)
    transformer.set_channel_swap("data", (1, 2, 0))
    transformer.set_transpose("data", (2, 0, 1))
    item = transformer.preprocess("data", image := noise(2, 6, 3))
    assert_close(item, np.array([(10 * image[..., c % 3] - c) / 2 for c in (1, 2, 3)]))
    assert_close(transformer.deprocess("data", item[None]), noise(2, 6, 3))
    with pytest.raises(netc.UsageError, match="one value a channel"):
        transformer.set_mean("data", np.zeros(4))
    with pytest.raises(netc.UsageError, match="'image' is not one of"):
        transformer.preprocess("image", image)


def test_arrays_become_messages_and_come_back():
    array = noise(2, 3, 4)
    legacy = caffe_pb2.BlobProto(num=1, channels=2, height=3, width=4, data=array.flat)
    assert (caffe.io.blobproto_to_array(legacy) == array[None]).all()
    assert (caffe.io.blobproto_to_array(caffe.io.array_to_blobproto(array, -array), True) == -array).all()
    (listed,) = caffe.io.blobprotovector_str_to_arraylist(caffe.io.arraylist_to_blobprotovector_str([array]))
    assert (listed == array).all()
    for values in (array, picture(2, 3)):
        assert (caffe.io.datum_to_array(caffe.io.array_to_datum(values, 7)) == values).all()


def test_the_messages_have_caffes_names():
    assert caffe_pb2.NetParameter.DESCRIPTOR.full_name == "caffe.NetParameter"
    assert (caffe_pb2.TEST, caffe_pb2.PoolingParameter.AVE, caffe_pb2.ConvolutionParameter.CUDNN) == (caffe.TEST, 1, 2)
    labels = text_format.Merge('item { name: "n" label: 3 display_name: "cat" }', caffe_pb2.LabelMap())
    assert (labels.item[0].label, labels.item[0].display_name) == (3, "cat")


def test_a_net_spec_writes_a_prototxt():
    spec = caffe.NetSpec()
    spec.data = layers.Input(shape={"dim": [1, 3, 8, 8]})
    spec.conv = layers.Convolution(spec.data, kernel_size=3, param=[{"lr_mult": 2}], weight_filler={"type": "xavier"})
    spec.relu = layers.ReLU(spec.conv, in_place=True)
    spec.a, spec.b = layers.Slice(layers.Pooling(spec.relu, pool=params.Pooling.AVE), ntop=2, name="halves")
    spec.quiet = layers.Silence(spec.a, ntop=0, include={"phase": caffe.TEST})
    expected = """
        layer { name: "data" type: "Input" top: "data" input_param { shape { dim: [1, 3, 8, 8] } } }
        layer { name: "conv" type: "Convolution" bottom: "data" top: "conv" param { lr_mult: 2 }
                convolution_param { kernel_size: 3 weight_filler { type: "xavier" } } }
        layer { name: "relu" type: "ReLU" bottom: "conv" top: "conv" }
        layer { name: "Pooling1" type: "Pooling" bottom: "conv" top: "Pooling1" pooling_param { pool: AVE } }
        layer { name: "halves" type: "Slice" bottom: "Pooling1" top: "a" top: "b" }
        layer { name: "quiet" type: "Silence" bottom: "a" include { phase: TEST } }"""
    assert spec.to_proto() == text_format.Merge(expected, caffe_pb2.NetParameter())
