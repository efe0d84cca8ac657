"""Times netrun and other CPU engines on the same nets at each precision, and writes tables and charts."""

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
from contest import Contest, Entrant, NoResultError, Result, call, stand_in
from peers import PEERS

OWN_NETS = sorted([*SEEDED, *write.BLOCKS])
PIXEL_DEVIATION = 57  # Of ImageNet's pictures, from 0 to 255.
RACES = {"fp32": "fp32", "fast": "Sixteen bits", "int8": "Sixteen bits against the peers' int8"}


def entrants_of(race: str, engine: str) -> list[Entrant]:
    """Each race admits the peers' modes of the one before, so that a peer is always at its fastest."""
    if engine == "netrun":
        return [Entrant(engine, "fp32" if race == "fp32" else "fast")]
    modes = ["fp32"] if race == "fp32" else [mode for mode in PEERS[engine].modes if mode != "int8" or race == "int8"]
    return [Entrant(engine, mode) for mode in modes]


@dataclass
class Row:
    net: str
    threads: int
    results: dict[Entrant, Result] = field(default_factory=dict)
    faults: dict[Entrant, str] = field(default_factory=dict)

    def fastest(self, race: str, *engines: str) -> Entrant | None:
        timed = [entrant for engine in engines for entrant in entrants_of(race, engine) if entrant in self.results]
        return min(timed, key=self.results.__getitem__, default=None)

    def ratio(self, race: str) -> float | None:
        ours, theirs = self.fastest(race, "netrun"), self.fastest(race, *PEERS)
        return self.results[theirs].ms / self.results[ours].ms if ours and theirs else None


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


def measure(contest: Contest, row: Row, entrants: list[Entrant], arguments: argparse.Namespace) -> None:
    """Entrants take turns, so that a busy spell of the machine spoils one round of each, and the best round counts."""
    for _ in range(arguments.rounds):
        for entrant in entrants:
            if entrant in row.faults:
                continue
            try:
                result = contest.time(entrant, row.threads, arguments.seconds)
                row.results[entrant] = min(result, row.results.get(entrant, result))
            except NoResultError as fault:
                row.results.pop(entrant, None)
                row.faults[entrant] = str(fault)


def title(engine: str) -> str:
    return PEERS[engine].title if engine in PEERS else engine


def threads_text(threads: int) -> str:
    return f"{threads} thread{'s' if threads > 1 else ''}"


def cell(row: Row, race: str, engine: str) -> str:
    entrant = row.fastest(race, engine)
    if not entrant:
        return "-"
    ms, error = row.results[entrant]
    return f"{ms:.4g} ({error:.1e}{f', {entrant.mode}' if len(entrants_of(race, engine)) > 1 else ''})"


def race_table(rows: list[Row], race: str, engines: list[str]) -> list[str]:
    lines = [f"## {RACES[race]}", "", f"| net | threads | {' | '.join(map(title, engines))} | ratio |"]
    lines.append("|---|" + "--:|" * (len(engines) + 2))
    for row in rows:
        cells = " | ".join(cell(row, race, engine) for engine in engines)
        lines.append(
            f"| {row.net} | {row.threads} | {cells} | {f'{row.ratio(race):.2f}x' if row.ratio(race) else '-'} |"
        )
    if ratios := [ratio for row in rows if (ratio := row.ratio(race))]:
        lines += ["", f"Geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}x."]
    return [*lines, ""]


def markdown(rows: list[Row], races: list[str], engines: list[str]) -> str:
    versions = (f"{title(peer)} {importlib.metadata.version(PEERS[peer].package)}" for peer in engines[1:])
    lines = [line for race in races for line in race_table(rows, race, engines)]
    lines += [
        "## Notes",
        "",
        "- Times are in milliseconds. In brackets are the relative Euclidean error, and the peer's fastest mode.",
        "- The ratio is the fastest peer's time over netrun's.",
        f"- Peers: {', '.join(versions)}.",
    ]
    for row in rows:
        where = f"{row.net} with {threads_text(row.threads)}"
        lines += [
            f"- {title(engine)} ({mode}) has no time on {where}: {fault}"
            for (engine, mode), fault in row.faults.items()
        ]
    return "\n".join(lines) + "\n"


def write_ratios(rows: list[Row], race: str, threads: list[int], path: Path) -> None:
    """Also draws them, if there are any."""
    by_net: dict[str, list[str]] = {}
    for row in rows:
        by_net.setdefault(row.net, []).append(f"{row.ratio(race):.3f}" if row.ratio(race) else "")
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["net", *map(threads_text, threads)], *([net, *by_net[net]] for net in by_net)])
    if any(row.ratio(race) for row in rows):
        chart.draw(path, path.with_suffix(".svg"))


def parse_arguments(cores: int) -> tuple[argparse.Namespace, list[str]]:
    epilog = "Other options, written as --name=value, go to netc: --random-weights, --input-shape, --output-blob."
    parser = argparse.ArgumentParser("bench/run", description=__doc__, epilog=epilog, allow_abbrev=False)
    add = parser.add_argument
    add("nets", nargs="*", metavar="NET", help=f"a prototxt, or one of {', '.join(OWN_NETS)} (default)")
    add("--threads", type=int, action="append", metavar="N", help="repeatable; default: 1, and the cores up to 4")
    add("--precision", choices=RACES, action="append", help="the race; repeatable; default: all")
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
    races = [race for race in RACES if race in (arguments.precision or RACES)]
    entrants = list(dict.fromkeys(each for engine in engines for race in races for each in entrants_of(race, engine)))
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
                own_rows[0].faults[entrants[0]] = str(fault)
                continue
            for row in own_rows:
                os.sched_setaffinity(0, cores[-row.threads :])  # The engines inherit it.
                measure(contest, row, entrants, arguments)

    table = markdown(rows, races, engines)
    print(table, end="")
    (arguments.output_dir / "results.md").write_text(table)
    for race in races:
        write_ratios(rows, race, arguments.threads, arguments.output_dir / f"ratios-{race}.csv")
    print(f"wrote results.md, and each race's ratios as CSV and SVG, in {arguments.output_dir}", file=sys.stderr)
    return 0 if all(row.ratio(race) for row in rows for race in races) else 1


if __name__ == "__main__":
    sys.exit(main())
