"""The onnx package's own node tests, for each operator in the docs' table. A case may be refused, but never wrong."""

import importlib
import pkgutil
import re
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.backend.test.case import node as node_cases

import netc

PAGE = (Path(__file__).parents[2] / "docs" / "onnx-import.md").read_text()
ROWS = re.findall(r"^\| (`.*?`) \|", PAGE, re.MULTILINE)
OPERATORS = {name for row in ROWS for name in re.findall(r"`(.*?)`", row)}
TYPES = {"float32", "int32", "int64", "bool"}
# The package's numbers take a fractional size for the output. The docs promise ONNX Runtime's.
FROM_ONNX_RUNTIME = re.compile(r"resize_downsample_scales_(linear|cubic)_align_corners")
# Each has something that the docs' table refuses.
REFUSED = re.compile(
    "with_argmax_2d_precomputed_strides|training|antialias|half_pixel_symmetric|tf_crop|not_larger|not_smaller"
    "|peepholes|scatter.*(add|mean|mul|max|min|dupl)|pow_types_int|constant_pad_negative_pads|empty_set_bool|prod_empty_set"
    "|large_count_include_pad_is_1_ceil_mode_is_True|gridsample_(reflection|bicubic|volumetric)"
    "|attention.*(gqa|causal|bool|past|softcap|qk_matmul|padded_kv|window)"
)


def is_ours(case):
    arrays = [value for inputs, outputs in case.data_sets for value in (*inputs, *outputs)]
    return all(node.op_type in OPERATORS for node in case.model.graph.node) and all(
        isinstance(value, np.ndarray | np.generic) and value.dtype.name in TYPES for value in arrays
    )


def collect():
    wanted = {name.lower() for name in OPERATORS} | {
        "batchnorm",
        "instancenorm",
        "greaterequal",
        "lessequal",
        "rangeop",
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for module in pkgutil.iter_modules(node_cases.__path__):  # Importing one makes its cases.
            if module.name.replace("_", "") in wanted:
                importlib.import_module(f"{node_cases.__name__}.{module.name}")
    return [case for case in node_cases._NodeTestCases if is_ours(case) and "_expanded" not in case.name]


CASES = collect()


def load(case, device):
    """Shapes, axes and the like must be constants, so the inputs that are refused as such become initializers."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    model.opset_import[0].version = max(model.opset_import[0].version, 7)
    inputs = {port.name: np.asarray(value) for port, value in zip(model.graph.input, case.data_sets[0][0], strict=True)}
    while True:
        try:
            shapes = {name: value.shape for name, value in inputs.items()}  # ONNX files often mean "free" by 0.
            return netc.load(model.SerializeToString(), device=device, threads=1, input_shapes=shapes), inputs
        except netc.ModelError as error:
            named = re.search(r"its input '(.*)' must follow from constants", str(error))
            name = named[1] if named else "cond" if "does not fold" in str(error) else None
            if name not in inputs:
                raise
            model.graph.initializer.append(onnx.numpy_helper.from_array(inputs.pop(name), name))


def test_each_operator_has_cases_here_or_among_the_models():
    models = Path(__file__).with_name("test_onnx_models.py").read_text()
    tested = {node.op_type for case in CASES if not REFUSED.search(case.name) for node in case.model.graph.node}
    assert [name for name in OPERATORS - tested if not re.search(rf"= {name}\b", models)] == []


@pytest.mark.parametrize("device", ["cpu", "reference"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_node(case, device):
    if REFUSED.search(case.name):
        with pytest.raises(netc.ModelError):
            load(case, device)
        return
    model, inputs = load(case, device)
    expected = case.data_sets[0][1]
    if FROM_ONNX_RUNTIME.search(case.name):
        feeds = dict(zip((port.name for port in case.model.graph.input), case.data_sets[0][0], strict=True))
        expected = onnxruntime.InferenceSession(case.model.SerializeToString()).run(None, feeds)
    for result, wanted in zip(model.run(inputs).values(), expected, strict=True):
        assert (result.shape, result.dtype) == (np.shape(wanted), wanted.dtype)
        np.testing.assert_allclose(result, wanted, rtol=case.rtol, atol=max(case.atol, 1e-6))
