import numpy as np
import pytest
from seeded_nets import assert_close, noise

import netc

NET = b"""input: "x" input_shape { dim: 1 dim: 4 } input: "wanted" input_shape { dim: 1 dim: 3 }
layer { name: "fc" type: "InnerProduct" bottom: "x" top: "y" inner_product_param { num_output: 3 } }
layer { name: "loss" type: "EuclideanLoss" bottom: "y" bottom: "wanted" top: "loss" }"""
WEIGHTS, BIAS = noise(3, 4), noise(3)


def test_a_loss_gives_its_gradients_at_each_batch_size():
    model = netc.load(NET, blobs={"fc": [WEIGHTS, BIAS]})
    for batch in (2, 5, 5):
        x, wanted = noise(batch, 4), noise(batch, 3)
        outputs, diffs = model.backward({"x": x, "wanted": wanted})
        errors = x @ WEIGHTS.T + BIAS - wanted
        assert outputs["loss"].item() == pytest.approx((errors**2).sum() / 2 / batch, rel=1e-5)
        assert_close(diffs["x"], errors @ WEIGHTS / batch)
        assert_close(diffs["fc.0"], errors.T @ x / batch)
        assert_close(diffs["fc.1"], errors.mean(0))


def test_a_top_diff_is_carried_back_and_must_fit():
    model = netc.load(NET, blobs={"fc": [WEIGHTS, BIAS]}, outputs="y")
    x, diff = noise(2, 4), noise(2, 3)
    assert_close(model.backward(x, {"y": diff}).diffs["x"], diff @ WEIGHTS)
    with pytest.raises(netc.InputError, match="'diff/y' is"):
        model.backward(x, {"y": np.ones((2, 4))})
    with pytest.raises(netc.UsageError, match="gradient in top_diffs"):
        model.backward(x)
