#!/usr/bin/env python3
"""Time Tilewright and Tiled side by side, on the command line and in the real window.

usage: against_tiled.py [--seed N] [--huge] [--tilewright PROGRAM]
Needs: Tiled, Xvfb, openbox; the packages in .ci/requirements.txt; `cargo build --release`.
Prints Markdown tables. --huge adds the 4096x4096 map, on which Tiled takes minutes.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import screen_latency

HERE = Path(__file__).resolve().parent
WINDOW_JOBS = {
    "open": "Launch until the map shows",
    "zoom_fit": "Zoom to fit",
    "pan_fit": "Pan when zoomed out",
    "pan_100": "Pan at 100%",
    "save": "Save after one stroke",
    "peak_mb": "Peak memory",
}


def row(job: str, name: str, theirs: float, ours: float, unit: str) -> None:
    print(f"| {job} | `{name}` | {theirs:,.0f} {unit} | {ours:,.0f} {unit} | {theirs / ours:.1f}x |", flush=True)


def milliseconds(command: list[str], folder: Path) -> float:
    """The median of three runs."""
    env = os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": str(folder)}
    times = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
        times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times)


def compare(job: str, name: str, commands: tuple[list[str], list[str]], suffix: str, folder: Path) -> None:
    outputs = [folder / f"{whose}.{suffix}" for whose in ("theirs", "ours")]
    theirs, ours = (milliseconds([*line, str(out)], folder) for line, out in zip(commands, outputs, strict=True))
    size = outputs[1].stat().st_size / outputs[0].stat().st_size
    row(f"{job} (file {size:.2f}x as large)", name, theirs, ours, "ms")


def command_line(program: str, folder: Path) -> None:
    export = ["tiled", "--export-map"]
    # Tiled encodes every layer on each save. Starting from another encoding makes us do so too.
    starts = {"large-csv": "zlib", "large-zlib": "gzip", "large-gzip": "zlib", "objects-zlib": "gzip"}
    for name, start in starts.items():
        subprocess.run([program, "convert", f"{name}.tmx", "start.tmx", "--encoding", start], cwd=folder, check=True)
        ours = [program, "convert", "--encoding", name.split("-")[1], "start.tmx"]
        compare("Load, and save every layer anew", name, ([*export, "tmx", f"{name}.tmx"], ours), "tmx", folder)
    for name in ("large-csv", "objects-zlib"):
        commands = ([*export, "json", f"{name}.tmx"], [program, "convert", f"{name}.tmx"])
        compare("To JSON", name, commands, "json", folder)
    commands = (["tmxrasterizer", "medium-zlib.tmx"], [program, "render", "medium-zlib.tmx"])
    compare("Render to PNG", "medium-zlib", commands, "png", folder)


def window(program: str, source: Path) -> None:
    theirs, ours = (screen_latency.measure([editor], source) for editor in ("tiled", program))
    for key, job in WINDOW_JOBS.items():
        row(job, source.stem, theirs[key], ours[key], "MB" if key == "peak_mb" else "ms")
    print(f"| Idle CPU | `{source.stem}` | {theirs['idle_cpu']:.0f}% | {ours['idle_cpu']:.0f}% | |", flush=True)


def frame_times(source: Path, jobs: Sequence[str]) -> dict[str, str]:
    """Each job's slowest median and 99th percentile over the zooms that frames.rs plays it at, and its redraw."""
    with ExitStack() as stack:
        screen = screen_latency.Screen(stack, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        env = os.environ | {"DISPLAY": screen.name, "WAYLAND_DISPLAY": ""}
        command = ["cargo", "bench", "--quiet", "--bench", "frames", "--", str(source), *jobs]
        table = subprocess.run(command, cwd=HERE, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout
        screen.x.close()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    times = {}
    for job in dict.fromkeys(row[0] for row in rows):
        columns = zip(*(row[2:] for row in rows if row[0] == job), strict=True)
        median, slow, redraw = (max(column, key=lambda time: float(time or 0)) for column in columns)
        times[job] = f"{median} / {slow}" + (f" ({float(redraw):.0f})" if redraw else "")
    return times


def frames(sources: Sequence[Path], jobs: Sequence[str] = ()) -> None:
    """No `jobs` means all of them."""
    columns = [frame_times(source, jobs) for source in sources]
    names = " | ".join(f"`{source.stem}`" for source in sources)
    print(f"\n| Median / 99th percentile (redraw), in ms | {names} |\n{'|---' * (len(sources) + 1)}|")
    for job in dict.fromkeys(job for column in columns for job in column):
        print(f"| {job} | {' | '.join(column.get(job, '') for column in columns)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--huge", action="store_true")
    parser.add_argument("--tilewright", type=Path, default=HERE.parent / "target/release/tilewright")
    args = parser.parse_args()
    program = str(args.tilewright.resolve())
    in_window = ["small-csv", "large-zlib", "objects-zlib", *(["huge-zlib"] if args.huge else [])]
    with tempfile.TemporaryDirectory() as name:
        folder, maps = Path(name), [*in_window, "large-csv", "large-gzip", "medium-zlib"]
        subprocess.run([sys.executable, HERE / "make_bench_maps.py", folder, "--seed", args.seed, *maps], check=True)
        print("| Job | Map | Tiled | Tilewright | Ratio |\n|---|---|---|---|---|")
        for stem in in_window:
            window(program, folder / f"{stem}.tmx")
        command_line(program, folder)
        frames([folder / f"{stem}.tmx" for stem in in_window])


if __name__ == "__main__":
    main()
