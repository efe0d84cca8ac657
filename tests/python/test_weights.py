"""Where weights come from, and what is said of it."""

import os

import numpy as np
import pytest

import netc
from netc import dnn

DOUBLING = b"""input: "x" input_shape { dim: 1 dim: 2 }
layer { name: "y" type: "Scale" bottom: "x" top: "y" scale_param { filler { value: 2 } } }"""


def test_weights_from_fillers_are_noted():
    assert "fillers" in netc.load(DOUBLING).notes[0]
    net = dnn.readNetFromCaffe(DOUBLING)
    net.setInput(np.ones((1, 2), np.float32))
    with pytest.warns(UserWarning, match="fillers"):
        assert net.forward().tolist() == [[2, 2]]


def test_a_path_beside_bytes_is_refused_unread(tmp_path):
    weights = tmp_path / "huge.caffemodel"
    weights.write_bytes(b"\n\1a")
    os.truncate(weights, 1 << 40)
    with pytest.raises(netc.FileError, match="limit of 2 GB"):
        netc.load(DOUBLING, weights)
