"""Each of these holds whether or not the processor has anything quicker than fp32."""

import json
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
import seeded_nets as nets

import netc
from netc import dnn

NETRUN = Path(netc._core.__file__).parents[2] / "bin/netrun"
X = nets.noise(1, 64, 16, 16)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A net that is wide enough for 16 bits to pay."""
    net = nets.Net(X.shape)
    net.conv("y", net.relu(net.conv("wide", "data", 96)), 96, 1)
    return net.write(tmp_path_factory.mktemp("precision"))


@pytest.fixture(scope="module")
def by_netrun(files):
    """The precision in effect, and the output."""
    folder = Path(files[0]).parent
    np.save(folder / "x.npy", X)
    command = [NETRUN, *files, "x.npy", "--precision=fast", "--output-dir=.", "--json"]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    return report["precision"], np.load(folder / "y.npy")


def test_fast_gives_netruns_bits_and_survives_a_pickle(files, by_netrun):
    precision, expected = by_netrun
    plain, fast = netc.load(*files), netc.load(*files, precision="Fast")
    assert plain.precision == "fp32"
    for model in (fast, pickle.loads(pickle.dumps(fast))):
        assert model.precision == precision
        assert np.array_equal(model.run(X)["y"], expected)
    error = np.abs(plain.run(X)["y"] - expected).max()
    assert error <= 2e-2 * np.abs(expected).max()
    assert (error == 0) == (precision == "fp32")


def test_the_drop_ins_cpu_fp16_is_fast(files, by_netrun):
    net = dnn.readNetFromCaffe(*files)
    net.setInput(X)
    plain = net.forward()
    net.setPreferableTarget(dnn.DNN_TARGET_CPU_FP16)
    assert np.array_equal(net.forward(), by_netrun[1])
    net.setPreferableTarget(dnn.DNN_TARGET_CPU)
    assert np.array_equal(net.forward(), plain)


def test_a_built_net_takes_fast(by_netrun):
    net = netc.NetBuilder()
    net.softmax(net.input("x", (1, 3)))
    assert net.build(precision="fast").precision == by_netrun[0]
    assert net.build(precision="fast", device="opencl").precision == "fp16"
    assert net.build(precision="fast", device="reference").precision == "fp32"


def test_optimize_measures_in_the_precision_that_is_asked_for(files):
    model = netc.load(*files, precision="fast")
    result = model.optimize(fp16_weights=True, samples=[X], precision="fast")
    change = result.model.run(X)["y"].astype(np.float64) - netc.load(*files).run(X)["y"]
    assert result.outputs[0].largest == np.abs(change).max()
    with pytest.raises(netc.UsageError, match="fp32 or fast"):
        model.optimize(fp16_weights=True, precision="fp16")


def test_other_precisions_point_to_fast(files):
    with pytest.raises(netc.DeviceError, match='use precision="fast"'):
        netc.load(*files, precision="fp16")
    with pytest.raises(netc.UsageError, match="fp32, fast and fp16"):
        netc.load(*files, precision="int8")
