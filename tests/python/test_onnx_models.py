"""Small models as exporters write them, against ONNX Runtime at several sizes; and those that must be refused."""

import copy
import re

import numpy as np
import onnx
import onnxruntime
import pytest
from seeded_nets import picture

import netc

SIZES = [(1, 3, 32, 32), (2, 3, 21, 38), (1, 3, 18, 17)]


def model_of(body, weights="", outputs="y", opset=17, x="float[N,3,H,W] x"):
    """`weights` declares tensors that get seeded values. `[1, 2]i`, `2i` and `2.0f` in the body are constants."""
    constants = []

    def constant(match):
        numbers, kind = match[1].strip("[]"), {"i": "int64", "f": "float"}[match[2]]
        shape = f"[{numbers.count(',') + 1}]" if match[1][0] == "[" else ""
        constants.append(f"{kind}{shape} k{len(constants)} = {{{numbers}}}")
        return f"k{len(constants) - 1}"

    body = re.sub(r"(?<=[( ])(\[[-\d., e]+\]|-?[\d.]+(?:e-?\d+)?)([if])(?=[,)])", constant, body)
    stated = f"<{', '.join(constants)}>" if constants else ""
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": {opset}, "com.microsoft": 1]> '
        f"net ({x}{', ' * bool(weights)}{weights}) => (float y) {stated} {{ {body} }}"
    )
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs.split())
    random = np.random.default_rng(0)
    while len(model.graph.input) > 1:
        port = model.graph.input.pop()
        values = random.uniform(-0.5, 0.5, [axis.dim_value for axis in port.type.tensor_type.shape.dim])
        model.graph.initializer.append(onnx.numpy_helper.from_array(values.astype(np.float32), port.name))
    return model


MODELS = {
    "same pads": model_of(
        """a = Conv <auto_pad="SAME_UPPER", strides=[2,2]> (x, w)
        b = Conv <auto_pad="SAME_LOWER", strides=[2,1], group=8> (a, d)
        c = MaxPool <auto_pad="SAME_UPPER", kernel_shape=[3,3], strides=[2,2]> (b)
        y = AveragePool <auto_pad="SAME_LOWER", kernel_shape=[3,2], strides=[2,2]> (c)""",
        "float[8,3,3,3] w, float[8,1,5,5] d",
    ),
    "uneven pads": model_of(
        """p = Pad (x, [0, 0, 0, 1, 0, 0, 2, 0]i)
        a = Conv <pads=[1,0,0,2]> (p, w)
        b = Conv <pads=[0,2,1,0], group=16> (a, d)
        c = Conv <pads=[2,0,0,1]> (b, v)
        q = Pad (c, [0, 0, 1, 1, 0, 0, 0, 1]i)
        e = AveragePool <kernel_shape=[3,3], strides=[2,2]> (q)
        f = MaxPool <kernel_shape=[2,3], strides=[3,2], pads=[0,1,0,0], ceil_mode=1> (e)
        y = AveragePool <kernel_shape=[3,3], pads=[1,1,1,1]> (f)""",
        "float[16,3,3,3] w, float[32,1,3,3] d, float[32,32,3,3] v",
    ),
    "wide depthwise": model_of(
        """a = Conv (x, w)
        b = Conv <pads=[3,3,3,3], group=20> (a, d)
        c = Conv <pads=[1,2,2,1], group=20, strides=[1,2]> (b, e)
        y = Conv <pads=[1,1,1,1], group=20, strides=[2,1]> (c, f)""",
        "float[20,3,1,1] w, float[20,1,7,7] d, float[20,1,5,5] e, float[60,1,3,3] f",
    ),
    "transposed convolutions": model_of(
        """a = ConvTranspose <strides=[2,2], output_padding=[1,1], pads=[1,0,1,0]> (x, w)
        b = ConvTranspose <strides=[2,2], output_padding=[1,0], group=8> (a, d)
        y = ConvTranspose <strides=[2,2], auto_pad="SAME_UPPER"> (b, v)""",
        "float[3,8,2,2] w, float[8,1,4,4] d, float[8,2,3,3] v",
    ),
    "a skip that is padded to fit": model_of(
        """a = MaxPool <kernel_shape=[4,4], strides=[4,4]> (x)
        b = Resize <mode="linear", coordinate_transformation_mode="align_corners"> (a, , [1, 1, 4, 4]f)
        s = Shape (x)
        t = Shape (b)
        gap = Sub (s, t)
        half = Div (gap, 2i)
        rest = Sub (gap, half)
        pads = Concat <axis=0> (half, rest)
        c = Pad <mode="edge"> (b, pads)
        d = Concat <axis=1> (c, x)
        ends = Add (half, t)
        e = Slice (x, half, ends)
        y = Add (e, b)""",
        outputs="y d",
    ),
    "an input that is padded to a multiple": model_of(
        """s = Shape <start=2> (x)
        negative = Neg (s)
        missing = Mod (negative, 16i)
        pads = Concat <axis=0> ([0, 0, 0, 0, 0, 0]i, missing)
        p = Pad (x, pads)
        y = Conv <strides=[16,16]> (p, w)""",
        "float[4,3,16,16] w",
    ),
    "sizes that are clipped, rounded and reduced": model_of(
        """s = Shape <start=2> (x)
        real = Cast <to=1> (s)
        halves = Mul (real, 0.5f)
        whole = Round (halves)
        held = Clip (whole, 9f, 17f)
        ends = Cast <to=7> (held)
        a = Slice (x, [0, 0]i, ends, [2, 3]i)
        least = ReduceMin (s)
        y, at = TopK (x, least)
        total = ReduceSum (s)
        ones = ConstantOfShape (total)""",
        outputs="a y ones",
    ),
    "a dilated convolution as TensorFlow spells it": model_of(
        """a = Conv <auto_pad="SAME_UPPER", strides=[2,2]> (x, w)
        b = Conv <strides=[2,1]> (a, v)
        s = Shape <start=2> (b)
        halves = Div (s, 2i)
        even = Mul (halves, 2i)
        odd = Sub (s, even)
        missing = Sub (2i, odd)
        pairs = Div (missing, 2i)
        whole = Mul (pairs, 2i)
        extra = Sub (missing, whole)
        pads = Concat <axis=0> ([0, 0, 0, 0, 0, 0]i, extra)
        padded = Pad (b, pads)
        phases = SpaceToDepth <blocksize=2> (padded)
        c = Conv <pads=[1,1,1,1], group=4> (phases, u)
        joined = DepthToSpace <blocksize=2> (c)
        is_whole = Equal (extra, 0i)
        is_cut = Not (is_whole)
        open = Cast <to=7> (is_whole)
        cut = Cast <to=7> (is_cut)
        back = Mul (extra, cut)
        far = Mul (open, 2147483647i)
        ends = Sub (far, back)
        y = Slice (joined, [0, 0]i, ends, [2, 3]i)""",
        "float[4,3,3,3] w, float[4,4,2,2] v, float[16,4,3,3] u",
    ),
    "slices backwards": model_of(
        """y = Slice (x, [-2, 99]i, [9223372036854775807, 2147483647]i, [2, 3]i, [-1, -3]i)
        none = Slice (x, [5]i, [1000]i, [3]i, [-1]i)""",
        outputs="y none",
    ),
    "ties for the nearest": model_of(
        """front = Shape <end=2> (x)
        few = Concat <axis=0> (front, [21, 15]i)
        many = Concat <axis=0> (front, [39, 15]i)
        y = Resize (x, , , few)
        z = Resize <nearest_mode="round_prefer_ceil"> (x, , , many)""",
        outputs="y z",
    ),
    "sizes that are padded, scattered and gathered": model_of(
        """s = Shape <start=2> (x)
        pads = Pad (s, [2, 4]i)
        y = Pad (x, pads)
        longer = Pad (s, [1, 1]i, 2i)
        turned = GatherElements (s, [1, 0]i)
        sizes = ScatterElements (longer, [0, 2]i, turned)
        z = ConstantOfShape (sizes)""",
        outputs="y z",
    ),
    "odd windows": model_of(
        """a = MaxPool <auto_pad="VALID", ceil_mode=1, kernel_shape=[3,3], strides=[2,2]> (x)
        b = MaxPool <ceil_mode=1, dilations=[2,3], kernel_shape=[3,2], pads=[2,1,0,1], strides=[3,2]> (x)
        c = AveragePool <ceil_mode=1, dilations=[2,1], kernel_shape=[2,3], pads=[1,1,1,0], strides=[2,2]> (x)
        two = Slice (x, [0]i, [2]i, [1]i)
        rows = Transpose <perm=[0,2,1,3]> (two)
        y = AveragePool <kernel_shape=[3,2], strides=[3,2]> (rows)""",
        outputs="a b c y",
        opset=19,
    ),
    "warps and running sums": model_of(
        """flow = Conv <strides=[2,2]> (x, w)
        grid = Transpose <perm=[0,2,3,1]> (flow)
        y = GridSample (x, grid)
        held = GridSample <align_corners=1, padding_mode="border"> (x, grid)
        sums = CumSum <exclusive=1, reverse=1> (x, -1i)
        lower = Trilu <upper=0> (x, 2i)
        product = ReduceProd <axes=[1], keepdims=0> (x)""",
        "float[2,3,2,2] w",
        "y held sums lower product",
    ),
    "sizes through floats": model_of(
        """s = Shape <start=2> (x)
        real = Cast <to=1> (s)
        scaled = Mul (real, 1.3f)
        whole = Floor (scaled)
        sides = Cast <to=7> (whole)
        front = Shape <end=2> (x)
        sizes = Concat <axis=0> (front, sides)
        y = Resize <mode="linear", coordinate_transformation_mode="pytorch_half_pixel"> (x, , , sizes)
        near = Resize <mode="nearest"> (x, , , sizes)
        cubic = Resize <mode="cubic"> (x, , , sizes)
        area = ReduceProd <keepdims=0> (real)
        root = Sqrt (area)
        z = Div (x, root)""",
        outputs="y near cubic z sizes",
    ),
    "upsampling of opset 9": model_of(
        """a = Upsample <mode="linear"> (x, [1, 1, 2.5, 2]f)
        y = Upsample (a, [1, 1, 2, 3]f)""",
        opset=9,
    ),
    "channels last": model_of(
        """a = Transpose <perm=[0,2,3,1]> (x)
        b = MatMul (a, w)
        c = LayerNormalization (b, g, h)
        d = Resize <mode="linear"> (c, , [1, 2, 2, 1]f)
        e = Mul (g, d)
        y = Softmax (e)""",
        "float[3,72] w, float[72] g, float[72] h",
    ),
    "a grid of anchors": model_of(
        """s = Shape (x)
        height = Gather (s, 2i)
        width = Gather (s, -1i)
        real = CastLike (width, x)
        across = Range (0.5f, real, 1f)
        down = Range (0i, height, 1i)
        odd = Mod (down, 2i)
        column = Unsqueeze (odd, [1]i)
        plane = Shape <start=2> (x)
        ones = ConstantOfShape <value=int64[1] {1}> ([2]i)
        unstated = Equal (plane, -1i)
        target = Where (unstated, ones, plane)
        rows = Expand (column, target)
        floats = Cast <to=1> (rows)
        grid = Sub (across, floats)
        y = Sub (grid, x)""",
    ),
    "attention": model_of(
        """a = Conv <strides=[4,4]> (x, w)
        flat = Reshape (a, [0, 0, -1]i)
        tokens = Transpose <perm=[0,2,1]> (flat)
        mean = ReduceMean <axes=[-1]> (tokens)
        centred = Sub (tokens, mean)
        squares = Pow (centred, 2f)
        variance = ReduceMean <axes=[-1]> (squares)
        shifted = Add (variance, 1e-5f)
        deviation = Sqrt (shifted)
        normal = Div (centred, deviation)
        mixed = MatMul (normal, m)
        heads = Reshape (mixed, [0, -1, 3, 2, 20]i)
        parts = Transpose <perm=[2,0,3,1,4]> (heads)
        q = Gather (parts, 0i)
        k = Gather (parts, 1i)
        v = Gather (parts, 2i)
        turned = Transpose <perm=[0,1,3,2]> (k)
        scores = MatMul (q, turned)
        shares = Softmax (scores)
        sums = Einsum <equation="bhij,bhjd->bhdi"> (shares, v)
        s = Shape (a)
        y = Reshape (sums, s)""",
        "float[40,3,4,4] w, float[40,120] m",
    ),
    "activations": model_of(
        """a = Conv (x, w)
        gate = Sigmoid (a)
        silu = Mul (a, gate)
        moved = Add (silu, 3f)
        held = Clip (moved, 0f, 6f)
        six = Mul (silu, held)
        hard = Div (six, 6f)
        b = Conv (hard, v)
        scaled = Div (b, 1.4142135f)
        erf = Erf (scaled)
        sum = Add (erf, 1f)
        twice = Mul (b, sum)
        gelu = Mul (twice, 0.5f)
        soft = Softplus (gelu)
        tanh = Tanh (soft)
        y = Mul (tanh, gelu)""",
        "float[24,3,3,3] w, float[100,24,1,1] v",
    ),
    "norms": model_of(
        """a = Conv (x, w)
        b = InstanceNormalization (a, g, h)
        groups = Reshape (b, [0, 4, -1]i)
        c = InstanceNormalization (groups, [1, 2, 3, 4]f, [0, 0, 1, 0]f)
        s = Shape (b)
        d = Reshape (c, s)
        largest = ReduceMax <axes=[1]> (a)
        least = ReduceMin <axes=[2,3]> (a)
        both = Mul (largest, least)
        y = Add (both, d)""",
        "float[20,3,3,3] w, float[20] g, float[20] h",
    ),
    "shuffles": model_of(
        """a = Conv (x, w)
        b = DepthToSpace <blocksize=2, mode="CRD"> (a)
        c = DepthToSpace <blocksize=2> (b)
        even = Slice (a, [0]i, [9223372036854775807]i, [1]i, [2]i)
        y = Conv (even, v)
        flipped = Slice (c, [-1, 1]i, [-9223372036854775807, -1]i, [3, 2]i, [-2, 3]i)
        z = Tile (flipped, [1, 2, 1, 2]i)""",
        "float[80,3,1,1] w, float[5,40,1,1] v",
        "y z",
    ),
    "text lines": model_of(
        """a = ReduceMean <axes=[2], keepdims=0> (x)
        steps = Transpose <perm=[2,0,1]> (a)
        y, last = LSTM <direction="bidirectional", hidden_size=5> (steps, w, r, b)
        late = GRU <hidden_size=5, linear_before_reset=1> (steps, gw, gr, gb)
        early = GRU <direction="reverse", hidden_size=5> (steps, gw, gr, gb)""",
        "float[2,20,3] w, float[2,20,5] r, float[2,40] b, float[1,15,3] gw, float[1,15,5] gr, float[1,30] gb",
        "y last late early",
    ),
    "detection": model_of(
        """a = Conv <strides=[2,2]> (x, w)
        flat = Reshape (a, [0, 0, -1]i)
        corners, scores = Split <axis=1> (flat, [4, 3]i)
        boxes = Transpose <perm=[0,2,1]> (corners)
        kept = NonMaxSuppression (boxes, scores, [9]i, [0.3]f, [0.2]f)
        places = Gather <axis=1> (kept, [0, 2]i)
        y = GatherND (boxes, places)
        all = Flatten (scores)
        best, at = TopK (all, [6]i)
        label = Div (at, 7i)
        same = GatherElements <axis=1> (all, at)
        classes = ArgMax <axis=1, keepdims=0> (a)
        sure = Greater (best, 0.9f)
        found = NonZero (sure)""",
        "float[7,3,2,2] w",
        "y kept label same classes sure found",
    ),
    "indices of free length": model_of(
        """pooled, places = MaxPool <kernel_shape=[2,2], strides=[2,2]> (x)
        rows = Flatten (pooled)
        width = Shape <start=3> (x)
        best, at = TopK (rows, width)
        twice = Add (best, best)
        y = ScatterElements <axis=1> (rows, at, twice)
        boxes = Reshape ([0, 1, 2, 9, 12, 0, 0, 0, 3, 3]f, [2, 5]i)
        regions = MaxRoiPool <pooled_shape=[2,3], spatial_scale=0.5> (x, boxes)""",
        outputs="y places regions",
    ),
    "withdrawn and fused": model_of(
        """a = ImageScaler <scale=0.5, bias=[1.0, 2.0, 3.0]> (x)
        b = Crop <border=[1,2,3,4]> (a)
        c = Affine <alpha=2.0, beta=-4.0> (b)
        y = com.microsoft.FusedConv <activation="LeakyRelu", activation_params=[0.1]> (c, w)""",
        "float[4,3,3,3] w",
        opset=7,
    ),
    "a branch that folds": model_of(
        """s = Shape (x)
        channels = Gather (s, [1]i)
        is_grey = Equal (channels, [1]i)
        y = If (is_grey) <then_branch = yes () => (float[N,3,H,W] a) { a = Neg (x) },
                          else_branch = no () => (float[N,3,H,W] b) { b = Relu (x) }>"""
    ),
}


def check(results, model, x):
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for port, expected in zip(session.get_outputs(), session.run(None, {"x": x}), strict=True):
        assert results[port.name].shape == expected.shape, port.name
        tolerance = 1e-4 * np.abs(expected).max(initial=0) if expected.dtype == np.float32 else 0
        np.testing.assert_allclose(results[port.name], expected, rtol=0, atol=tolerance, err_msg=port.name)


def inputs():
    return [np.random.default_rng(1).uniform(-1, 1, size).astype(np.float32) for size in SIZES]


@pytest.mark.parametrize("device", ["cpu", "reference", "opencl"])
@pytest.mark.parametrize("name", MODELS)
def test_one_netc_file_runs_at_every_size(name, device, tmp_path):
    netc.load(MODELS[name].SerializeToString()).save(tmp_path / "net.netc")
    model = netc.load(tmp_path / "net.netc", device=device)
    for x in inputs():
        check(model.run(x), MODELS[name], x)


@pytest.mark.parametrize("name", MODELS)
def test_what_is_read_exports_and_reads_back(name, tmp_path):
    path = tmp_path / "again.onnx"
    netc.load(MODELS[name].SerializeToString(), input_shapes={"x": SIZES[0]}).export_onnx(path, dynamic=True)
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    names = [port.name for port in session.get_outputs()]
    for x in inputs():
        check(dict(zip(names, session.run(None, {"x": x}), strict=True)), MODELS[name], x)
        if name != "text lines":  # That one has a Loop.
            check(netc.load(path).run(x), MODELS[name], x)


@pytest.mark.parametrize("device", ["cpu", "reference", "opencl"])
def test_factors_may_follow_from_free_sizes(device, tmp_path):
    body = """all = Shape (x)
        s = Gather (all, [2, 3]i)
        real = Cast <to=1> (s)
        ratios = Div ([57, 45.5]f, real)
        factors = Concat <axis=0> ([1, 1]f, ratios)
        y = Upsample (x, factors)
        z = Upsample <mode="linear"> (x, factors)"""
    original = model_of(body, outputs="y z", opset=9)
    netc.load(original.SerializeToString()).export_onnx(tmp_path / "again.onnx", dynamic=True)
    for source in (original.SerializeToString(), tmp_path / "again.onnx"):
        netc.load(source).save(tmp_path / "net.netc")
        model = netc.load(tmp_path / "net.netc", device=device)
        for x in inputs():
            check(model.run(x), original, x)


def test_integer_outputs_have_their_declared_types():
    results = netc.load(MODELS["detection"].SerializeToString()).run(inputs()[0])
    assert [results[name].dtype.name for name in ("y", "kept", "sure")] == ["float32", "int64", "bool"]


def test_what_exporters_spell_out_is_fused():
    def times(name):
        return netc.load(MODELS[name].SerializeToString()).profile(inputs()[0], runs=1)

    assert [(layer.type, len(layer.fused)) for layer in times("activations")[:2]] == [("Conv", 6), ("Conv", 8)]
    kernels = {kernel for layer in times("attention") for kernel in layer.kernels}
    assert {"standardize", "batch product"} <= kernels
    assert not {"sum", "reference"} & kernels


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (
            model_of("q, s, z = DynamicQuantizeLinear (x)\nh = Hardmax (x)\nf = Cast <to=1> (q)\ny = Add (f, h)"),
            r"2 nodes are refused: DynamicQuantizeLinear is a quantised .*'q'.* Hardmax is not supported \('h'\)",
        ),
        (model_of("y = Relu <slope=2> (x)"), "layer 'y': its attribute 'slope' is not supported"),
        (model_of("y = com.microsoft.QuickGelu (x)"), "com.microsoft.QuickGelu is not supported"),
        (model_of("y = Relu (x)", opset=6), "its opset is 6"),
        (model_of("a = Relu (y)\ny = Relu (a)"), "'y' is read, but is no input"),
        (model_of("s = Cast <to=7> (x)\ny = Reshape (x, s)"), "'s' must follow from constants"),
        (model_of("y = ArgMax (x)", x="float[20000000] x"), "indices could reach 20000000"),
        (model_of("i = ArgMax (x)\ny = Mul (i, i)", x="float[5000] x"), "integers could reach"),
        (model_of("y = If (x) <then_branch = a () => (float p) { p = Neg (x) }>"), "control flow that does not fold"),
    ],
)
def test_refusals_name_their_cause(model, words):
    with pytest.raises(netc.ModelError, match=words):
        netc.load(model.SerializeToString())


def test_outputs_may_end_before_a_refused_node():
    model = model_of("a = Relu (x)\ny = Hardmax (a)").SerializeToString()
    x = inputs()[0]
    assert np.array_equal(netc.load(model, outputs="a").run(x)["a"], np.maximum(x, 0))


def test_a_fixed_axis_changes_only_at_loading():
    model = model_of("s = Shape (x)\nn = Cast <to=1> (s)\ny = Mul (x, n)", x="float[2] x").SerializeToString()
    with pytest.raises(netc.InputError, match="fixes axis 0 of 'x' at 2"):
        netc.load(model).run(np.ones(3))
    assert netc.load(model, input_shapes={"x": [3]}).run(np.ones(3))["y"].tolist() == [3, 3, 3]


def test_a_squeeze_without_axes_keeps_the_rank_that_it_has_at_loading():
    model = model_of("y = Squeeze (x)", x="float[N,3,1] x").SerializeToString()
    assert netc.load(model).run(np.ones((1, 3, 1)))["y"].shape == (3,)
    with pytest.raises(netc.InputError):
        netc.load(model).run(np.ones((2, 3, 1)))
    assert netc.load(model, input_shapes={"x": [2, 3, 1]}).run(np.ones((4, 3, 1)))["y"].shape == (4, 3)


def test_an_exported_pool_has_the_size_that_shape_inference_gives(tmp_path):
    body = "y = AveragePool <ceil_mode=1, count_include_pad=1, kernel_shape=[3,3], pads=[1,1,1,1], strides=[3,3]> (x)"
    model = netc.load(model_of(body, x="float[1,2,14,15] x").SerializeToString())
    model.export_onnx(path := tmp_path / "again.onnx")
    onnx.checker.check_model(path, full_check=True)
    x = np.random.default_rng(0).random((1, 2, 14, 15), np.float32)
    check(model.run(x), onnx.load(path), x)


@pytest.mark.parametrize("declared", ["1,20,30,3", "N,H,W,C"])
@pytest.mark.parametrize("resize", ["letterbox", "none"])
def test_an_input_with_its_channels_last_takes_images(declared, resize, tmp_path):
    body = "a = Transpose <perm=[0,3,1,2]> (x)\nb = Conv (a, w)\ny = Transpose <perm=[0,2,3,1]> (b)"
    (tmp_path / "names.txt").write_text("a\nb\n")
    settings = {"mean": (1, 2, 3), "scale": 0.5, "resize": resize}
    last = model_of(body, "float[2,3,1,1] w", x=f"float[{declared}] x").SerializeToString()
    last = netc.load(last, labels=tmp_path / "names.txt", **settings)
    sides = last.inputs[0].shape[1:3]
    first = netc.load(model_of("y = Relu (x)").SerializeToString(), input_shapes={"x": (1, 3, *sides)}, **settings)
    assert np.array_equal(last.preprocess(picture(9, 11)), first.preprocess(picture(9, 11)).transpose(0, 2, 3, 1))


def test_sizes_cannot_multiply_into_all_the_memory():
    doubling = "".join(f"p{i} = Add (s{i}, 1i)\ns{i + 1} = Max (p{i}, q)\n" for i in range(200))
    copies = "".join(f"c{i} = Expand (s200, [4000]i)\n" for i in range(4))
    body = f"s0 = Shape <start=3> (x)\nq = Shape <end=1> (x)\n{doubling}{copies}y = Concat <axis=0> (c0, c1, c2, c3)"
    with pytest.raises(netc.ModelError, match="more than 4000000 steps in all"):
        netc.load(model_of(body).SerializeToString())


def test_every_cut_off_file_is_refused():
    contents = model_of("y = Conv (x, w)", "float[2,3,1,1] w").SerializeToString()
    for size in range(contents.index(b"com.microsoft") - 8):
        with pytest.raises(netc.Error):
            netc.load(contents[:size])


def test_weights_beside_the_model_must_stay_in_its_folder(tmp_path):
    original = model_of("y = Conv (x, w)", "float[8,3,3,3] w")
    folder = tmp_path / "model"
    folder.mkdir()
    path = folder / "net.onnx"
    onnx.save(copy.deepcopy(original), path, save_as_external_data=True, location="net.data", size_threshold=0)
    check(netc.load(path).run(inputs()[0]), original, inputs()[0])

    (folder / "net.data").rename(tmp_path / "net.data")
    (folder / "link.data").symlink_to(tmp_path / "net.data")
    (folder / "short.data").write_bytes(b"1234")
    model = onnx.load(path, load_external_data=False)
    for location, words in {
        "net.data": "is missing",
        "short.data": "is cut off",
        "link.data": "outside the model's folder",
        "../net.data": "outside the model's folder",
        str(tmp_path / "net.data"): "outside the model's folder",
    }.items():
        model.graph.initializer[0].external_data[0].value = location
        path.write_bytes(model.SerializeToString())
        with pytest.raises(netc.FileError, match=words):
            netc.load(path)
