import gc
import pickle
import weakref

import numpy as np
import pytest
import seeded_nets as nets

import netc
from netc import dnn


class Affine:
    def __init__(self, layer):
        self.shift = float(layer.fields["python_param.param_str"][0])
        (self.factors,) = layer.blobs

    def shapes(self, bottoms):
        return bottoms

    def forward(self, bottoms):
        return [bottoms[0] * self.factors + self.shift]


def load(layer_type):
    net = nets.Net((1, 2))
    net.layer("mine", "Python", ["data"], 'python_param { module: "ops" layer: "Affine" param_str: "0.5" }')
    net.blobs["mine"] = [np.array([2, -3])]
    net.relu("mine")
    return netc.load(net.prototxt.encode(), net.caffemodel, custom_layers={"ops.Affine": layer_type})


def test_a_layer_gets_its_parameters_and_weights_and_pickles():
    for model in (load(Affine), pickle.loads(pickle.dumps(load(Affine)))):
        assert model.run([[1, 1], [2, -2]])["mine"].tolist() == [[2.5, 0], [4.5, 6.5]]


def test_a_layer_may_keep_and_change_its_bottoms():
    kept = []

    class Greedy(Affine):
        def forward(self, bottoms):
            bottoms[0] += 1
            kept.extend(bottoms)
            return bottoms

    model, values = load(Greedy), np.zeros((1, 2), np.float32)
    model.run(values)
    model.run(values + 5)
    assert (values.tolist(), [array.tolist() for array in kept]) == ([[0, 0]], [[[1, 1]], [[6, 6]]])


@pytest.mark.parametrize("method", ["__init__", "shapes", "forward"])
@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt])
def test_a_layers_exception_reaches_the_caller(method, kind):
    def fail(*_):
        raise kind

    with pytest.raises(kind):
        load(type("Failing", (Affine,), {method: fail})).run([[1, 1]])


@pytest.mark.parametrize(("words", "tops"), [("gives 3 for top 0", [[1, 2, 3]]), ("gives 0 arrays", [])])
def test_wrong_tops_are_refused(words, tops):
    with pytest.raises(netc.ModelError, match=f"'mine'.*{words}"):
        load(type("Wrong", (Affine,), {"forward": lambda *_: tops})).run([[1, 1]])


def test_a_layer_goes_with_its_model():
    layers = weakref.WeakSet()
    model = load(lambda definition: (layer := Affine(definition), layers.add(layer))[0])
    model.run([[1, 1]])
    assert len(layers) == 1
    del model
    gc.collect()
    assert len(layers) == 0


def test_a_layer_in_opencvs_form_gets_numbers():
    seen = {}

    class Recorder:
        def __init__(self, params, blobs):
            seen.update(params)

        def getMemoryShapes(self, inputs):  # noqa: N802
            return inputs

        def forward(self, inputs):
            return [-inputs[0]]

    net = nets.Net((1, 2))
    net.layer("mine", "Odd", ["data"], 'odd_param { count: 2 rate: 0.5 on: true size: 1 size: 3 mode: "x" }')
    ours = dnn.readNetFromCaffe(net.prototxt.encode())
    ours.setInput([[1, 2]])
    dnn.registerLayer("Odd", Recorder)
    assert ours.forward().tolist() == [[-1, -2]]
    dnn.unregisterLayer("Odd")
    assert seen == {"count": 2, "rate": 0.5, "on": 1, "size": (1, 3), "mode": "x"}
