"""Recurrent layers carry their state from one call to the next."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from seeded_nets import assert_close, noise

import netc
from netc import dnn

STEPS = noise(4, 2, 3)


def prototxt(cell):
    return f"""input: "x" input_shape {{ dim: [4, 2, 3] }} input: "cont" input_shape {{ dim: [4, 2] }}
        layer {{ name: "out" type: "{cell}" bottom: "x" bottom: "cont" top: "out" recurrent_param {{ num_output: 5 }} }}
        layer {{ name: "same" type: "Power" bottom: "out" top: "same" }}""".encode()


def load(cell="LSTM", **keywords):
    return netc.load(prototxt(cell), random_weights=True, **keywords)


def run(model, x, marker=1):
    return model.run({"x": x, "cont": np.broadcast_to(marker, x.shape[:2])})["same"]


@pytest.mark.parametrize("device", ["cpu", "reference", "opencl:0"])
@pytest.mark.parametrize("cell", ["LSTM", "RNN"])
def test_a_sequence_in_parts_gives_what_it_gives_whole(cell, device, tmp_path):
    load(cell).save(tmp_path / "net.netc")
    whole = run(load(cell), STEPS)
    for model in (load(cell, device=device), netc.load(tmp_path / "net.netc", device=device)):
        assert_close(run(model, STEPS[:1]), whole[:1])
        model.profile({"x": STEPS, "cont": np.ones((4, 2))}, 1)
        assert_close(run(model, STEPS[1:]), whole[1:])
        model.reset_state()
        assert_close(run(model, STEPS), whole)


def test_a_marker_of_zero_begins_a_stream_whatever_came_before():
    model, whole = load(), run(load(), STEPS)
    run(model, STEPS[:1] * [[np.nan], [1]])
    assert_close(
        run(model, np.stack([STEPS[:1, 0], STEPS[1:2, 1]], 1), [0, 1])[0], np.stack([whole[0, 0], whole[1, 1]])
    )


def test_other_streams_cannot_be_continued():
    model, whole = load(), run(load(), STEPS)
    run(model, STEPS[:1])
    with pytest.raises(netc.InputError, match="continue 1 streams, but the run before had 2"):
        run(model, STEPS[1:2, :1])
    assert_close(run(model, STEPS[1:2]), whole[1:2])
    assert_close(run(model, STEPS[:1, :1], 0), whole[:1, :1])


def test_each_thread_continues_its_own_sequence():
    model = load()
    run(model, STEPS[:2])
    for _ in range(2):  # The second thread may get the id of the first.
        with ThreadPoolExecutor(1) as other:
            assert_close(other.submit(run, model, -STEPS).result(), run(load(), -STEPS))
    assert_close(run(model, STEPS[2:]), run(load(), STEPS)[2:])


def test_a_net_continues_whichever_output_is_asked_for():
    blobs = [noise(20, 3), noise(20), noise(20, 5)]
    whole = run(netc.load(prototxt("LSTM"), blobs={"out": blobs}), STEPS)
    net = dnn.readNetFromCaffe(prototxt("LSTM"))
    net.getLayer("out").blobs = blobs
    net.setInput(np.ones((1, 2)), "cont")
    for step, name in enumerate(["out", "same", "out", "same"]):
        net.setInput(STEPS[step : step + 1], "x")
        assert_close(net.forward(name), whole[step : step + 1])
        net.getPerfProfile()


def test_an_export_says_that_it_keeps_no_state(tmp_path):
    with pytest.warns(UserWarning, match="expose_hidden"):
        load().export_onnx(tmp_path / "net.onnx")
