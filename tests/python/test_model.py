import pickle
import re
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import seeded_nets as nets
from seeded_nets import assert_close, noise

import netc

MODELS = Path(__file__).parents[2] / "models"
DIGITS = MODELS / "digits.prototxt"
DIGIT = np.load(MODELS / "input.npy")


def test_the_demo_reads_its_held_out_digits():
    model = netc.load(DIGITS, MODELS / "digits.caffemodel", threads=2)
    images, labels = (np.load(MODELS / f"held_out_{part}.npy") for part in ("images", "labels"))
    results = model.run({"data": images.reshape(-1, 1, 8, 8)})
    assert list(results) == ["prob"]
    assert np.mean(results["prob"].argmax(1) == labels.ravel()) > 0.95


def test_a_model_describes_itself():
    model = netc.load(DIGITS, labels=MODELS / "digits.txt", device="reference")
    assert model.inputs == (netc.Input("data", (1, 1, 8, 8), True),)
    assert model.outputs == (netc.Output("prob", (1, 10), "probabilities"),)
    assert model.layers[-2] == ("fc", "InnerProduct", ("pool",), ("fc",), {"inner_product_param": {"num_output": 10}})
    assert model.labels == tuple((MODELS / "digits.txt").read_text().splitlines())
    assert "digits.caffemodel" in model.notes[0]
    assert "reference" in repr(model)


def test_files_bytes_conversions_and_pickles_give_the_same_bits(tmp_path):
    model = netc.load(DIGITS)
    model.save(converted := tmp_path / "digits.netc")
    for other in (
        netc.load(str(converted)),
        netc.load(converted.read_bytes()),
        netc.load(DIGITS.read_bytes(), np.fromfile(MODELS / "digits.caffemodel", np.uint8)),
        netc.load(DIGITS.read_bytes(), MODELS / "digits.caffemodel"),
        netc.load(DIGITS.read_bytes(), blobs=model.blobs()),
        pickle.loads(pickle.dumps(model)),
    ):
        np.testing.assert_array_equal(other.run(DIGIT)["prob"], model.run(DIGIT)["prob"])


def test_a_pickle_keeps_the_options_and_needs_no_files(tmp_path):
    paths = nets.classifier().write(tmp_path)
    model = netc.load(*paths, outputs=["fc6", "fc6@0"], mean=100, device="reference")
    for path in paths:
        Path(path).unlink()
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.outputs, copy.device) == (model.outputs, model.device)
    np.testing.assert_equal(*(each.run(each.preprocess(nets.picture(20, 30))) for each in (copy, model)))


def test_any_array_of_numbers_is_an_input():
    model = netc.load(DIGITS)
    expected = model.run(DIGIT)["prob"]
    unaligned = np.frombuffer(b" " + DIGIT.tobytes(), np.float32, offset=1).reshape(DIGIT.shape)
    arrays = [DIGIT.astype(dtype) for dtype in (np.float64, np.uint8, ">f4")]
    for array in (*arrays, np.asfortranarray(DIGIT), DIGIT.repeat(2, 3)[..., ::2], unaligned, DIGIT.tolist()):
        np.testing.assert_array_equal(model.run(array)["prob"], expected)


def test_results_outlive_later_runs_and_the_model():
    model = netc.load(DIGITS)
    first = model.run(DIGIT)["prob"]
    kept = first.copy()
    model.run(DIGIT[..., ::-1])["prob"][:] = 0
    del model
    np.testing.assert_array_equal(first, kept)


def test_the_exported_file_runs_at_other_sizes(tmp_path):
    model = netc.load(*nets.pose_net().write(tmp_path), input_shapes={"image": (1, 3, 32, 32)})
    model.export_onnx(tmp_path / "net.onnx", dynamic=True)
    image = noise(2, 3, 20, 44)
    (exported,) = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, {"image": image})
    assert_close(exported, model.run(image)["net_output"])


def test_no_file_is_written_under_the_other_formats_name(tmp_path):
    model = netc.load(DIGITS)
    for write, name in ((model.save, "net.ONNX"), (model.export_onnx, "net.netc")):
        with pytest.raises(netc.UsageError, match=name):
            write(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_profile_has_the_users_layers():
    rows = {row.name: row for row in netc.load(DIGITS).profile(DIGIT, runs=3)}
    conv = rows["conv2"]
    assert (conv.type, conv.multiply_adds) == ("Convolution", 32 * 16 * 9 * 64)
    assert "bn2" in conv.fused
    assert conv.ms == sum(conv.kernels.values()) > 0


def test_pictures_are_preprocessed_as_the_options_say(tmp_path):
    model = netc.load(*nets.classifier().write(tmp_path), mean=(1, 2, 3), scale=0.5, color="bgr")
    rgb = nets.picture(80, 90)[:67, :67]
    expected = ((rgb[..., ::-1] - np.float32([1, 2, 3])) / 2).transpose(2, 0, 1)
    np.testing.assert_array_equal(model.preprocess([rgb, rgb]), [expected, expected])
    np.testing.assert_array_equal(model.preprocess(rgb[..., ::-1], bgr=True), [expected])
    assert model.preprocess(MODELS / "digit.png").shape == (1, 3, 67, 67)


def test_a_name_that_is_not_utf8_survives():
    model = netc.load(rb'input: "\377" input_shape { dim: 1 } layer { type: "AbsVal" bottom: "\377" top: "\376" }')
    assert model.run({model.inputs[0].name: [-2]}) == {"\udcfe": [2]}


def test_an_error_says_where_and_pickles(tmp_path):
    (path := tmp_path / "net.prototxt").write_text(DIGITS.read_text().replace('"Softmax"', '"Sparsemax"'))
    with pytest.raises(netc.ModelError, match="end the net before it with outputs") as raised:
        netc.load(path)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.line, error.layer) == (str(path), len(path.read_text().splitlines()), "prob")


@pytest.mark.parametrize(
    ("remedy", "prototxt", "keywords"),
    [
        ('input_shapes={"x": (N,C,H,W)}', b'input: "x" layer { type: "ReLU" bottom: "x" top: "y" }', {}),
        ('layer_aliases={"Relu": "ReLU"}', DIGITS.read_bytes().replace(b'"ReLU"', b'"Relu"'), {"random_weights": True}),
        ('precision="fp16" needs', DIGITS, {"precision": "fp16"}),
    ],
    ids=["shape", "alias", "word"],
)
def test_remedies_are_spelt_in_python(remedy, prototxt, keywords):
    with pytest.raises(netc.Error, match=re.escape(remedy)):
        netc.load(prototxt, **keywords)


def test_words_count_in_any_case():
    model = netc.load(DIGITS, device="Reference", precision="FP32", phase="TEST", color="GRAY", resize="None")
    assert "reference" in model.device
    assert model.preprocess(MODELS / "digit.png").shape == (1, 1, 64, 64)


def test_a_picture_that_was_not_read_is_named():
    with pytest.raises(netc.InputError, match="imread"):
        netc.load(DIGITS).preprocess([None])


@pytest.mark.parametrize(
    ("kind", "words", "keywords"),
    [
        (OSError, "absent", {"weights": "absent.caffemodel"}),
        (netc.FileError, "absent", {"weights": "absent", "model": b""}),
        (netc.ModelError, "did you mean 'fc'", {"outputs": "fx"}),
        (netc.UsageError, "no device 'tpu'", {"device": "tpu"}),
        (netc.UsageError, "threads", {"threads": -1}),
        (netc.UsageError, "bgr, rgb, gray", {"color": "hsv"}),
        (netc.UsageError, "encode", {"model": DIGITS.read_text()}),
        (TypeError, "input_shapes is a dict", {"input_shapes": (1, 1, 8, 8)}),
        (TypeError, "path of a file", {"labels": ["zero", "one"]}),
        (netc.DeviceError, "fp16", {"precision": "fp16"}),
        (TypeError, "path or bytes", {"model": None}),
        (TypeError, "input_shapes cannot be", {"input_shapes": {"data": "1,1,8,8"}}),
    ],
)
def test_bad_arguments_are_named(kind, words, keywords):
    with pytest.raises(kind, match=words):
        netc.load(**{"model": DIGITS} | keywords)


@pytest.mark.parametrize(
    ("words", "inputs"),
    [
        ("no input 'image'", {"image": DIGIT}),
        ("'data' has no values", {}),
        ("None", None),
        ("digit.png: .* preprocess", "digit.png"),
        ("complex", DIGIT.astype(complex)),
        ("1x1x8x8", DIGIT[0, 0]),
        ("1x1x8x8", DIGIT[..., :4]),
    ],
)
def test_bad_inputs_are_named(words, inputs):
    with pytest.raises(netc.InputError, match=words):
        netc.load(DIGITS).run(inputs)


class Same:
    def __init__(self, layer):
        pass

    def shapes(self, bottoms):
        return bottoms

    forward = shapes


@pytest.mark.parametrize("layer_type", ["Power", "Same"])
def test_mean_and_label_files_are_read_by_load(tmp_path, monkeypatch, layer_type):
    monkeypatch.chdir(tmp_path)
    np.save("mean.npy", np.float32([10]))
    Path("labels.txt").write_text("only\n")
    text = f"""input: "x" input_shape {{ dim: [1, 1, 1, 1] }}
        layer {{ name: "y" type: "{layer_type}" bottom: "x" top: "y" }}""".encode()
    keywords = {
        "mean": "mean.npy",
        "labels": "labels.txt",
        "custom_layers": {"Same": Same} if "Same" in layer_type else {},
    }
    model = netc.load(text, **keywords)
    np.save("mean.npy", np.float32([100]))
    Path("labels.txt").unlink()
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert each.preprocess(np.zeros((1, 1), np.uint8)) == -10
        assert each.labels == ("only",)
    with pytest.raises(netc.FileError, match="labels"):
        netc.load(text, **keywords)


@pytest.mark.parametrize("channels", [1, 3])
def test_a_data_layer_gives_its_crop_size_and_the_weights_its_channels(channels):
    text = b"""layer { name: "data" type: "Data" top: "data" transform_param { crop_size: 4 } }
        layer { name: "fc" type: "InnerProduct" bottom: "data" top: "fc" inner_product_param { num_output: 1 } }"""
    model = netc.load(text, blobs={"fc": [np.ones((1, channels * 16)), np.ones(1)]})
    assert model.inputs[0].shape == (1, channels, 4, 4)


def test_an_input_does_not_take_the_mean_file_of_another(tmp_path):
    np.save(tmp_path / "mean.npy", np.float32([10]))
    shape = "input_param { shape { dim: [1, 1, 1, 1] } }"
    (tmp_path / "net.prototxt").write_text(f"""
        layer {{ name: "a" type: "Input" top: "a" {shape} transform_param {{ mean_file: "mean.npy" }} }}
        layer {{ name: "b" type: "Input" top: "b" {shape} transform_param {{ mean_value: 3 }} }}
        layer {{ name: "sum" type: "Eltwise" bottom: "a" bottom: "b" top: "sum" }}""")
    for mean, expected in ((None, [-10, -3]), (7, [-7, -7])):
        model = netc.load(tmp_path / "net.prototxt", mean=mean)
        for each in (model, pickle.loads(pickle.dumps(model))):
            assert [each.preprocess(np.zeros((1, 1), np.uint8), input=name).item() for name in "ab"] == expected


def test_an_error_has_its_cause_remedy_and_option_apart_whatever_names_hold():
    with pytest.raises(netc.ModelError) as raised:
        netc.load(b'input: "a; --crop" layer { type: "ReLU" bottom: "a; --crop" top: "y" }')
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.cause == "input 'a; --crop': the file declares no usable size"
    assert error.remedy == 'give its size with input_shapes={"a; --crop": (N,C,H,W)}'
    assert error.option == "input_shapes"
