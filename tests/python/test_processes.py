"""Threads, forks, signals and the interpreter's end."""

import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import seeded_nets as nets

import netc

IMAGE = nets.noise(1, 3, 64, 64)


@pytest.fixture
def paths(tmp_path):
    return nets.pose_net().write(tmp_path)


def start(paths, code):
    prelude = f"import netc, numpy, threading\nmodel = netc.load(*{paths!r})\nimage = numpy.ones((1, 3, 64, 64))\n"
    return subprocess.Popen([sys.executable, "-c", prelude + code], stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_threads_share_a_model(paths):
    model = netc.load(*paths)
    images = [nets.noise(1, 3, 20 + index % 5, 24) + index for index in range(64)]
    with ThreadPoolExecutor(8) as pool:
        np.testing.assert_equal(list(pool.map(model.run, images)), list(map(model.run, images)))


def test_other_threads_work_during_a_run(paths):
    model = netc.load(*paths, device="reference")
    worked = threading.Event()

    def run_until_then():
        for _ in range(1000):
            if worked.is_set():
                return runs.append(True)
            model.run(IMAGE)

    runs = []
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So a thread gives up the lock only of its own accord.
    try:
        thread = threading.Thread(target=run_until_then)
        thread.start()
        worked.set()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert runs


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("busy", [False, True])
def test_a_forked_child_runs_its_parents_model(paths, busy):
    model = netc.load(*paths, threads=2)
    expected = model.run(IMAGE)
    done = threading.Event()

    def keep_running():
        while busy and not done.is_set():
            model.run(IMAGE)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(keep_running)
        try:
            for _ in range(5):
                child = multiprocessing.get_context("fork").Process(
                    target=lambda: np.testing.assert_equal(model.run(IMAGE), expected), daemon=True
                )
                child.start()
                child.join(60)
                assert child.exitcode == 0
        finally:
            done.set()


def test_a_fresh_process_takes_a_model_as_an_argument(paths):
    model = netc.load(*paths)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        np.testing.assert_equal(pool.apply(model.run, (IMAGE,)), model.run(IMAGE))


@pytest.mark.parametrize("work", ["while True: model.run(image)", "model.profile(image, runs=10**9)"])
def test_ctrl_c_interrupts_and_leaves_the_model_usable(paths, work):
    code = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.1, print, ["at work"], {{"flush": True}}).start()
try:
    {work}
except KeyboardInterrupt:
    print(model.run(image)["net_output"].shape)"""
    with start(paths, code) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == (b"(1, 16, 16, 16)\n", b"")


def test_the_interpreter_may_end_while_a_thread_runs(paths):
    code = """
started = threading.Event()
def work():
    while model.run(image):
        started.set()
threading.Thread(target=work, daemon=True).start()
started.wait()"""
    with start(paths, code) as process:
        assert (process.communicate(timeout=60), process.returncode) == ((b"", b""), 0)
