"""Times netrun and other CPU engines on the same nets in fp32, checks every result, and writes a table and a chart."""

import argparse
import csv
import importlib.metadata
import os
import statistics
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import chart
import numpy as np
import write
from architectures import SEEDED
from caffe_net import Net
from contest import Contest, NoResultError, call, stand_in
from peers import PEERS

OWN_NETS = sorted([*SEEDED, *write.BLOCKS])
PIXEL_DEVIATION = 57  # Of ImageNet's pictures, from 0 to 255.


@dataclass
class Row:
    net: str
    threads: int
    ms: dict[str, float] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    def ratio(self) -> float | None:
        others = [ms for engine, ms in self.ms.items() if engine != "netrun"]
        return min(others) / self.ms["netrun"] if others and "netrun" in self.ms else None


def physical_cores() -> list[int]:
    """One processor of each core that this process may use."""
    lines = (line.split(",") for line in call("lscpu", "--parse=cpu,core").splitlines() if not line.startswith("#"))
    return sorted({core: int(cpu) for cpu, core in lines if int(cpu) in os.sched_getaffinity(0)}.values())


def prepare(net: str, folder: Path, arguments: argparse.Namespace, options: list[str]) -> Contest:
    if net in SEEDED:
        SEEDED[net](built := Net(net))
        (folder / "net.prototxt").write_text(built.prototxt())
        contest = Contest(folder, [folder / "net.prototxt", "--random-weights", *options])
    else:
        contest = Contest(folder, [write.write_model(net, folder) if net in write.BLOCKS else net, *options])
    scale = PIXEL_DEVIATION if net in write.BLOCKS else 1
    contest.set_inputs(
        [np.load(path) for path in arguments.input]
        or [scale * stand_in(shape, arguments.picture) for shape in contest.input_shapes.values()]
    )
    return contest


def measure(contest: Contest, row: Row, engines: list[str], arguments: argparse.Namespace) -> None:
    """Engines take turns, so that a busy spell of the machine spoils one round of each, and the best round counts."""
    for _ in range(arguments.rounds):
        for engine in engines:
            if engine in row.faults:
                continue
            try:
                ms = contest.time(engine, row.threads, arguments.seconds)
                row.ms[engine] = min(ms, row.ms.get(engine, ms))
            except NoResultError as fault:
                row.ms.pop(engine, None)
                row.faults[engine] = str(fault)


def title(engine: str) -> str:
    return PEERS[engine].title if engine in PEERS else engine


def threads_text(threads: int) -> str:
    return f"{threads} thread{'s' if threads > 1 else ''}"


def markdown(rows: list[Row], engines: list[str]) -> str:
    lines = [f"| net | threads | {' | '.join(map(title, engines))} | ratio |", "|---|" + "--:|" * (len(engines) + 2)]
    for row in rows:
        times = " | ".join(f"{row.ms[engine]:.4g}" if engine in row.ms else "-" for engine in engines)
        lines.append(f"| {row.net} | {row.threads} | {times} | {f'{row.ratio():.2f}x' if row.ratio() else '-'} |")
    lines += ["", "Times are in milliseconds. The ratio is the fastest peer's time over netrun's.", ""]
    if ratios := [ratio for row in rows if (ratio := row.ratio())]:
        lines.append(f"- Geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}x.")
    versions = (f"{title(peer)} {importlib.metadata.version(PEERS[peer].package)}" for peer in engines[1:])
    lines.append(f"- Peers: {', '.join(versions)}.")
    for row in rows:
        where = f"{row.net} with {threads_text(row.threads)}"
        lines += [f"- {title(engine)} has no time on {where}: {fault}" for engine, fault in row.faults.items()]
    return "\n".join(lines) + "\n"


def write_ratios(rows: list[Row], threads: list[int], path: Path) -> None:
    by_net: dict[str, list[str]] = {}
    for row in rows:
        by_net.setdefault(row.net, []).append(f"{row.ratio():.3f}" if row.ratio() else "")
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["net", *map(threads_text, threads)], *([net, *by_net[net]] for net in by_net)])


def parse_arguments(cores: int) -> tuple[argparse.Namespace, list[str]]:
    epilog = "Other options, written as --name=value, go to netc: --random-weights, --input-shape, --output-blob."
    parser = argparse.ArgumentParser("bench/run", description=__doc__, epilog=epilog, allow_abbrev=False)
    add = parser.add_argument
    add("nets", nargs="*", metavar="NET", help=f"a prototxt, or one of {', '.join(OWN_NETS)} (default)")
    add("--threads", type=int, action="append", metavar="N", help="repeatable; default: 1, and the cores up to 4")
    add("--peer", choices=PEERS, action="append", help="repeatable; default: all")
    add("--picture", type=Path, metavar="FILE", help="in place of the seeded input")
    add("--input", type=Path, action="append", default=[], metavar="FILE.npy", help="for each input, as it is")
    add("--rounds", type=int, default=3, help="default: 3")
    add("--seconds", type=float, default=0.5, help="of timed runs for each engine and round; default: 0.5")
    add("--output-dir", type=Path, default=Path(__file__).parents[1] / "build-bench", help="default: build-bench")
    arguments, options = parser.parse_known_args()
    arguments.threads = sorted(set(arguments.threads or [1, min(cores, 4)]))
    if arguments.threads[0] < 1 or arguments.threads[-1] > cores or arguments.rounds < 1:
        parser.error(f"--threads must be from 1 to {cores}, and --rounds at least 1")
    for net in arguments.nets:
        if net not in OWN_NETS and not Path(net).is_file():
            parser.error(f"'{net}' is neither a file nor one of {', '.join(OWN_NETS)}")
    return arguments, options


def main() -> int:
    cores = physical_cores()
    arguments, options = parse_arguments(len(cores))
    engines = ["netrun", *dict.fromkeys(arguments.peer or PEERS)]
    arguments.output_dir.mkdir(parents=True, exist_ok=True)
    rows = []
    for net in dict.fromkeys(arguments.nets or OWN_NETS):
        print(f"timing {net}", file=sys.stderr)
        own_rows = [Row(net, threads) for threads in arguments.threads]
        rows += own_rows
        with tempfile.TemporaryDirectory(dir=arguments.output_dir.resolve()) as folder:
            try:
                contest = prepare(net, Path(folder), arguments, options)
            except (NoResultError, OSError, ValueError) as fault:
                own_rows[0].faults["netrun"] = str(fault)
                continue
            for row in own_rows:
                os.sched_setaffinity(0, cores[-row.threads :])  # The engines inherit it.
                measure(contest, row, engines, arguments)

    table = markdown(rows, engines)
    print(table, end="")
    (arguments.output_dir / "results.md").write_text(table)
    write_ratios(rows, arguments.threads, arguments.output_dir / "ratios.csv")
    if any(row.ratio() for row in rows):
        chart.draw(arguments.output_dir / "ratios.csv", arguments.output_dir / "ratios.svg")
        print(f"wrote results.md, ratios.csv and ratios.svg in {arguments.output_dir}", file=sys.stderr)
    return 0 if all(row.ratio() for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
