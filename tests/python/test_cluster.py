import json
import os
import pickle
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import cv2
import dask
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster, Security

import netc
import netc.cluster
from netc.cluster._connection import connect

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(netc._core.__file__).parents[2] / "bin"
COMMAND = [sys.executable, "-m", "netc._cluster_command"]
COUNT = 120


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """A folder with the digit model, a list of pictures with two bad ones, and netrun's results for it."""
    folder = tmp_path_factory.mktemp("job")
    for file in (ROOT / "models").glob("digits.*"):
        shutil.copy(file, folder)
    (folder / "photos").mkdir()
    images = np.load(ROOT / "models/held_out_images.npy")[: COUNT - 3].reshape(-1, 8, 8)
    lines = []
    for number, label in enumerate(np.load(ROOT / "models/held_out_labels.npy")[: len(images)]):
        cv2.imwrite(str(folder / f"photos/{number}.png"), images[number] * 15)
        lines.append(f"photos/{number}.png {label}\n".encode())
    (folder / "damaged.png").write_text("Nothing.")
    shutil.copy(folder / "photos/0.png", folder / os.fsdecode(b"\xff.png"))
    lines[5:5] = [b"damaged.png 1\n", b"missing.png 1\n", b"\xff.png 2\n"]
    (folder / "list.txt").write_bytes(b"".join(lines))
    convert = [PROGRAMS / "netc", "convert", "digits.prototxt", "--scale=16/255", "--labels=digits.txt", "-o", "m.netc"]
    subprocess.run(convert, cwd=folder, check=True)
    subprocess.run([PROGRAMS / "netrun", "m.netc", "list.txt", "--results=netrun.jsonl"], cwd=folder)
    assert (folder / "netrun.jsonl").read_text().count("\n") == COUNT
    return folder


@pytest.fixture(scope="module")
def client():
    """Of a scheduler without workers."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=0, **options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def workers(client, tmp_path_factory):
    """workers(N) makes up their number to N, and gives their processes."""
    running = []
    command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address, "--nthreads=1"]
    command += ["--host=127.0.0.1", "--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]

    def ensure(count):
        running[:] = [process for process in running if process.poll() is None]
        for _ in range(count - len(running)):
            running.append(stack.enter_context(subprocess.Popen(command, cwd=tmp_path_factory.mktemp("worker"))))
            stack.callback(running[-1].kill)
        wait_until(lambda: len(client.nthreads()) == len(running))
        return running

    with ExitStack() as stack:
        yield ensure


def run(job, results, client, pictures="list.txt", **options):
    return netc.cluster.run(netc.load(job / "m.netc"), job / pictures, results, scheduler=client, **options)


def models_on(client):
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins)).values()
    return [name for names in plugins for name in names if name.startswith("netc-")]


def test_a_killed_worker_loses_no_picture(job, client, workers, tmp_path):
    victim, _ = workers(2)
    shards = {}

    def kill_midway(tally):
        if tally.done == COUNT // 3:
            shards.update(client.run(lambda dask_worker: dask_worker.state.executed_count))
            victim.kill()
            victim.wait()

    tally = run(job, tmp_path / "out.jsonl", client, shard=4, on_progress=kill_midway)
    assert len(shards) == 2
    assert min(shards.values()) > 0
    assert len(client.nthreads()) == 1
    assert (tmp_path / "out.jsonl").read_bytes() == (job / "netrun.jsonl").read_bytes()
    ranks = [json.loads(line).get("rank") for line in (job / "netrun.jsonl").read_text().splitlines()]
    assert (tally.total, tally.done, tally.failed, tally.ranked) == (COUNT, COUNT, 2, COUNT - 2)
    assert tally.top1 == ranks.count(1) > 100
    wait_until(lambda: not models_on(client))


def test_a_job_in_fast_is_netruns_and_resumes_only_in_fast(job, client, workers, tmp_path):
    workers(1)
    ours, netruns = tmp_path / "out.jsonl", tmp_path / "netrun.jsonl"
    arguments = ["m.netc", "list.txt", "--precision=fast"]
    subprocess.run([PROGRAMS / "netrun", *arguments, f"--results={netruns}"], cwd=job)
    subprocess.run([*COMMAND, *arguments, f"--results={ours}", f"--scheduler={client.scheduler.address}"], cwd=job)
    assert ours.read_bytes() == netruns.read_bytes()
    model = netc.load(job / "m.netc", precision="fast")
    assert netc.cluster.run(model, job / "list.txt", ours, scheduler=client, resume=True).resumed == COUNT
    with pytest.raises(netc.FileError, match="other options"):
        run(job, ours, client, resume=True)


def test_a_worker_that_joins_later_finishes_the_job(job, client, workers, tmp_path):
    def replace_all(tally):
        if tally.done == 8:
            for process in workers(1):
                process.kill()
                process.wait()
            workers(1)

    workers(1)
    run(job, tmp_path / "out.jsonl", client, shard=4, on_progress=replace_all)
    assert (tmp_path / "out.jsonl").read_bytes() == (job / "netrun.jsonl").read_bytes()


def test_a_worker_lost_while_the_model_is_sent_stops_nothing(job, client, workers, tmp_path):
    victim, _ = workers(2)
    victim.send_signal(signal.SIGSTOP)
    wait_until(lambda: not any(name.startswith("netc-") for name in client.cluster.scheduler.worker_plugins))

    def kill_once_sending():
        wait_until(lambda: any(name.startswith("netc-") for name in list(client.cluster.scheduler.worker_plugins)))
        victim.kill()
        victim.wait()

    killer = threading.Thread(target=kill_once_sending)
    killer.start()
    run(job, tmp_path / "out.jsonl", client)
    killer.join()
    assert (tmp_path / "out.jsonl").read_bytes() == (job / "netrun.jsonl").read_bytes()


def test_a_shard_that_dask_gives_up_on_is_run_a_picture_at_a_time(job, client, workers, tmp_path, monkeypatch):
    def load_or_die(pickled):
        try:
            (tmp_path / "died").touch(exist_ok=False)
        except FileExistsError:
            return pickle.loads(pickled)
        os.kill(os.getpid(), signal.SIGKILL)

    class Deadly(netc.Model):
        def __reduce__(self):
            return load_or_die, (pickle.dumps(model),)

    processes = workers(2)
    monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 0)
    model = netc.load(job / "m.netc")
    netc.cluster.run(Deadly(model._model), job / "list.txt", tmp_path / "out.jsonl", scheduler=client, shard=2)
    wait_until(lambda: any(process.poll() for process in processes))
    assert (tmp_path / "out.jsonl").read_bytes() == (job / "netrun.jsonl").read_bytes()


def test_files_that_change_during_the_run_stop_it(job, client, workers, tmp_path):
    workers(1)
    results, pictures = tmp_path / "out.jsonl", Path(shutil.copy(job / "list.txt", tmp_path))
    options = {"pictures": pictures, "root": job, "shard": 2, "resume": True}
    changes = {
        "replaced, removed or changed": [
            lambda _: shutil.copy(results, tmp_path / "copy").replace(results),
            lambda _: results.write_text(""),
            lambda _: results.unlink(),
        ],
        "list.txt: it changed during the run": [lambda _: pictures.write_text("photos/0.png 1\n")],
    }
    for message, actions in changes.items():
        for change in actions:
            with pytest.raises(netc.FileError, match=message):
                run(job, results, client, on_progress=change, **options)

    folder = shutil.copytree(job / "photos", tmp_path / "in/a").parent
    late = shutil.copytree(job / "photos", folder / "b") / "0.png"
    with pytest.raises(netc.FileError, match="images changed during the run"):
        run(job, results, client, folder, shard=2, overwrite=True, on_progress=lambda _: late.unlink(missing_ok=True))


def test_each_worker_loads_the_model_once(job, client, workers, tmp_path):
    loads = tmp_path / "loads"

    def load_and_count(pickled):
        with loads.open("a") as file:
            print(os.getpid(), file=file)
        return pickle.loads(pickled)

    class Counted(netc.Model):
        def __reduce__(self):
            return load_and_count, (pickle.dumps(model),)

    pids = sorted(process.pid for process in workers(2))
    model = netc.load(job / "m.netc")
    netc.cluster.run(Counted(model._model), job / "list.txt", tmp_path / "out.jsonl", scheduler=client, shard=2)
    assert sorted(map(int, loads.read_text().split())) == pids


def test_a_killed_client_leaves_nothing_on_the_cluster_and_is_resumed(job, client, workers, tmp_path):
    workers(2)
    results = tmp_path / "out.jsonl"
    script = f"""import os, netc.cluster
netc.cluster.run(netc.load("m.netc"), "list.txt", {str(results)!r}, scheduler={client.scheduler.address!r}, shard=10,
                 on_progress=lambda tally: tally.done < 30 or os.kill(os.getpid(), 9))"""
    assert subprocess.run([sys.executable, "-c", script], cwd=job).returncode == -9
    wait_until(lambda: not models_on(client))
    with results.open("a") as file:
        file.write('{"file":"pho')
    with pytest.raises(netc.FileError, match="holds results already"):
        run(job, results, client)
    with pytest.raises(netc.FileError, match="other options"):
        run(job, results, client, resume=True, top=1)
    assert run(job, results, client, resume=True).resumed == 30
    assert results.read_bytes() == (job / "netrun.jsonl").read_bytes()
    assert run(job, results, client, resume=True).resumed == COUNT


def test_a_picture_that_only_the_client_sees_stops_the_job(job, client, workers, tmp_path, monkeypatch):
    workers(2)
    monkeypatch.chdir(job)
    (tmp_path / "list.txt").write_text("photos/1.png\n/proc/self/cwd/photos/0.png\n")
    with pytest.raises(netc.FileError, match=r"0\.png: worker .* cannot read it"):
        run(job, tmp_path / "out.jsonl", client, tmp_path / "list.txt", shard=1)
    assert (tmp_path / "out.jsonl").read_text().count("\n") == 1


def test_a_job_that_cannot_start_keeps_the_old_results(job, client, workers, tmp_path):
    workers(2)
    results = shutil.copy(job / "netrun.jsonl", tmp_path)
    with pytest.raises(netc.Error, match="abacus"):
        run(job, results, client, device="abacus", overwrite=True)
    for wrong in [
        {"top": 0},
        {"shard": -1},
        {"threshold": float("nan")},
        {"workers": 2},
        {"resume": True, "overwrite": True},
    ]:
        with pytest.raises(netc.UsageError):
            run(job, results, client, **wrong)
    assert Path(results).read_bytes() == (job / "netrun.jsonl").read_bytes()


def test_a_wrong_address_is_named(job, tmp_path):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        for address in ("", "127.0.0.1", f"tpc://127.0.0.1:{port}"):
            with pytest.raises(netc.UsageError, match="no scheduler's address"):
                run(job, tmp_path / "out.jsonl", address)
        with pytest.raises(netc.DeviceError, match=f"cannot reach the scheduler at 127.0.0.1:{port}"):
            run(job, tmp_path / "out.jsonl", f"127.0.0.1:{port}")
    assert not list(tmp_path.iterdir())


def test_faults_of_tls_are_named(job, client, tmp_path):
    def settings_of(security, name):
        for part in ("ca_file", "client_cert", "client_key"):
            (tmp_path / f"{name}_{part}").write_text(getattr(security, f"tls_{part}"))
        files = {"ca-file": "ca_file", "client.cert": "client_cert", "client.key": "client_key"}
        return {f"distributed.comm.tls.{key}": str(tmp_path / f"{name}_{part}") for key, part in files.items()}

    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=0, security=True, **options) as cluster:
        address, own = cluster.scheduler_address, settings_of(cluster.security, "own")
        for scheduler, settings, message in [
            (address, {}, "needs certificates for TLS"),
            (address, own | {"distributed.comm.tls.ca-file": str(tmp_path / "none")}, "files for TLS cannot be used"),
            (address, settings_of(Security.temporary(), "other"), "TLS with the scheduler .* failed"),
            (client.scheduler.address.replace("tcp", "tls"), own, "check that it uses TLS"),
            (address.replace("tls", "tcp"), own | {"distributed.comm.require-encryption": True}, "start with tls://"),
        ]:
            with dask.config.set(settings), pytest.raises(netc.DeviceError, match=message):
                run(job, tmp_path / "out.jsonl", scheduler)


@pytest.mark.parametrize("moment", ["starting", "running"])
def test_ctrl_c_ends_the_program_quietly(moment, job, tmp_path):
    (tmp_path / "list.txt").write_text("photos/0.png\n" * 100_000)
    results = tmp_path / "out.jsonl"
    command = [
        *COMMAND,
        "m.netc",
        tmp_path / "list.txt",
        "--root=.",
        f"--results={results}",
        "--workers=1",
        "--shard=1",
    ]
    with subprocess.Popen(command, cwd=job, stderr=subprocess.PIPE, text=True, start_new_session=True) as program:
        if moment == "starting":
            wait_until(lambda: len(psutil.Process(program.pid).children()) > 1)
        else:
            wait_until(lambda: results.exists() and results.stat().st_size)
        os.killpg(program.pid, signal.SIGINT)  # As a terminal does.
        assert program.stderr.read() == "netrun-cluster: stopped; add --resume to go on\n"
    assert program.returncode == 130


def test_the_program_gives_netruns_totals_and_status(job, client, workers, tmp_path):
    workers(2)
    arguments = ["m.netc", "list.txt", f"--results={tmp_path}/out.jsonl", "--overwrite"]
    ours, netruns = (
        subprocess.run([*command, *arguments], cwd=job, capture_output=True, text=True)
        for command in ([*COMMAND, "--scheduler", client.scheduler.address], [PROGRAMS / "netrun"])
    )
    assert ours.returncode == netruns.returncode == 1
    assert re.sub(r"in .*\)", "", ours.stdout) == re.sub(r"in .*\)", "", netruns.stdout)
    assert "'damaged.png': it is neither" in ours.stderr


@pytest.mark.parametrize("package", ["distributed", "cryptography"])
def test_the_program_names_a_missing_package(package, tmp_path):
    script = f"import sys; sys.modules['{package}'] = None; from netc._cluster_command import main; sys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-c", script, "m.netc", "photos", f"--results={tmp_path}/out"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.startswith(f"netrun-cluster: error: netc.cluster needs {package};")


def test_the_program_gives_its_version():
    assert subprocess.check_output([*COMMAND, "--version"], text=True) == f"netrun-cluster {netc.__version__}\n"


def test_the_local_cluster_is_closed_to_others():
    def listening():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return {c.laddr for process in processes for c in process.net_connections() if c.status == psutil.CONN_LISTEN}

    before = listening()
    with connect(None, 1) as client:
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
        assert all(address.startswith("tls://") for address in [client.scheduler.address, *client.nthreads()])
        assert client.cluster.security.get_listen_args("scheduler")["ssl_context"].verify_mode == ssl.CERT_REQUIRED
        (worker_port,) = client.run(lambda dask_worker: dask_worker.http_server.port).values()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for port in (client.cluster.scheduler.http_server.port, worker_port):
            with pytest.raises(urllib.error.HTTPError, match="404"):
                direct.open(f"http://127.0.0.1:{port}/health")


def test_the_pages_commands_run(job, client, workers):
    workers(2)
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/clusters.md").read_text(), re.DOTALL))
    script = f"""netrun-cluster() {{ {" ".join(COMMAND)} "$@"; }}
{blocks["sh"]}
netrun digits.netc photos --results=expected.jsonl"""
    environment = os.environ | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}", "SCHEDULER": client.scheduler.address}
    subprocess.run(["bash", "-ec", script], cwd=job, env=environment, check=True)
    for name in ("local", "out"):
        assert (job / f"{name}.jsonl").read_bytes() == (job / "expected.jsonl").read_bytes()


def test_the_function_names_keywords_and_the_program_flags(job, client, tmp_path):
    results = shutil.copy(job / "netrun.jsonl", tmp_path)
    with pytest.raises(netc.FileError, match="add resume=True to go on from them, or overwrite=True"):
        run(job, results, client)
    command = [*COMMAND, "--scheduler", client.scheduler.address, "m.netc", "list.txt", f"--results={results}"]
    assert "add --resume to go on" in subprocess.run(command, cwd=job, capture_output=True, text=True).stderr
