#!/usr/bin/env python3
"""Time Tilewright and Tiled on kinds of map that make_bench_maps.py does not write.

usage: other_shapes.py [--seed N] [--tilewright PROGRAM] [--keep DIR]
Needs what against_tiled.py needs. Prints Markdown tables. --keep only writes the maps, into DIR.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import against_tiled
import make_bench_maps as maps
import numpy as np
import screen_latency
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

TILES = maps.COLUMNS**2
CHUNK = 16
ANIMATED_EVERY = 128


@dataclass(frozen=True)
class Shape:
    grid: str = 'orientation="orthogonal" tilewidth="16" tileheight="16"'
    side: int = 512
    layers: int = 4
    tilesets: int = 1
    is_infinite: bool = False
    is_animated: bool = False
    # How often the usual sheet repeats along each side of this map's.
    sheet_repeats: int = 1


SHAPES = {
    "isometric": Shape(grid='orientation="isometric" tilewidth="16" tileheight="8"'),
    "hexagonal": Shape(
        grid='orientation="hexagonal" tilewidth="16" tileheight="16" hexsidelength="8" staggeraxis="y" '
        'staggerindex="odd"'
    ),
    "infinite": Shape(is_infinite=True),
    "oversized": Shape(grid='orientation="orthogonal" tilewidth="8" tileheight="8"'),
    "animated": Shape(is_animated=True),
    "70-tilesets": Shape(tilesets=70),
    "100-layers": Shape(side=256, layers=100),
    "16384-sheet": Shape(sheet_repeats=32),
}


def tileset(index: int, shape: Shape, sheet: str) -> str:
    columns = maps.COLUMNS * shape.sheet_repeats
    side = columns * maps.TILE
    frames = '<frame tileid="{}" duration="200"/>'
    animated = range(0, TILES, ANIMATED_EVERY) if shape.is_animated else range(0)
    tiles = "".join(
        f'<tile id="{tile}"><animation>{frames.format(tile)}{frames.format(tile + 1)}</animation></tile>'
        for tile in animated
    )
    return (
        f'<tileset firstgid="{1 + index * TILES}" name="bench {index}" tilewidth="16" tileheight="16" '
        f'tilecount="{columns**2}" columns="{columns}"><image source="{sheet}" width="{side}" height="{side}"/>'
        f"{tiles}</tileset>"
    )


def chunked(cells: NDArray[np.uint32]) -> str:
    def chunk(x: int, y: int) -> str:
        numbers = ",".join(map(str, cells[y : y + CHUNK, x : x + CHUNK].flatten().tolist()))
        return f'<chunk x="{x}" y="{y}" width="{CHUNK}" height="{CHUNK}">{numbers}</chunk>'

    corners = range(0, len(cells), CHUNK)
    return '<data encoding="csv">\n' + "\n".join(chunk(x, y) for y in corners for x in corners) + "\n</data>"


def write_shape(path: Path, shape: Shape, rng: Generator) -> None:
    size = f'width="{shape.side}" height="{shape.side}"'
    lines = [f'<map version="1.10" {shape.grid} {size} infinite="{int(shape.is_infinite)}">']
    sheet = path.with_name("bench.png")
    if shape.sheet_repeats > 1:
        pixels = np.tile(np.asarray(Image.open(sheet)), (shape.sheet_repeats, shape.sheet_repeats, 1))
        sheet = path.with_suffix(".png")
        Image.fromarray(pixels).save(sheet, compress_level=1)
    lines += [tileset(index, shape, sheet.name) for index in range(shape.tilesets)]
    for index in range(shape.layers):
        cells = maps.layer_cells(rng, shape.side, index)
        owners = (maps.patches(rng, shape.side) * shape.tilesets).astype("<u4")
        cells += (cells != 0) * owners * np.uint32(TILES)
        data = chunked(cells) if shape.is_infinite else maps.data_element(cells, "zlib")
        lines.append(f'<layer id="{index + 1}" name="Layer {index + 1}" {size}>{data}</layer>')
    path.write_text("\n".join([*lines, "</map>\n"]))


def write_all(folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    maps.write_sheet(folder / "bench.png", np.random.default_rng(seed))
    for name, shape in SHAPES.items():
        write_shape(folder / f"{name}.tmx", shape, np.random.default_rng(seed))


def compare(program: str, folder: Path) -> None:
    jobs = against_tiled.WINDOW_JOBS
    print(f"| Tiled / Tilewright | {' | '.join(jobs.values())} | To JSON |\n{'|---' * (len(jobs) + 2)}|")
    for name, shape in SHAPES.items():
        source = folder / f"{name}.tmx"
        ours = screen_latency.measure([program], source, repeats=3)
        # The tabs of many tilesets widen Tiled's panel until it covers the map. With the largest sheet
        # it never comes to rest, which each timing waits for.
        can_be_timed = shape.tilesets == 1 and shape.sheet_repeats == 1
        theirs = screen_latency.measure(["tiled"], source, repeats=3) if can_be_timed else None
        cells = [f"{f'{theirs[job]:,.0f}' if theirs else '-'} / {ours[job]:,.0f}" for job in jobs]
        commands = (["tiled", "--export-map", "json"], [program, "convert"])
        first, second = (against_tiled.milliseconds([*line, source.name, "out.json"], folder) for line in commands)
        print(f"| {name} | {' | '.join(cells)} | {first:,.0f} / {second:,.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tilewright", type=Path, default=against_tiled.HERE.parent / "target/release/tilewright")
    parser.add_argument("--keep", type=Path)
    args = parser.parse_args()
    if args.keep:
        write_all(args.keep, args.seed)
        return
    with tempfile.TemporaryDirectory() as name:
        write_all(Path(name), args.seed)
        compare(str(args.tilewright.resolve()), Path(name))
        against_tiled.frames([Path(name) / f"{shape}.tmx" for shape in SHAPES], ["Pan", "Paint", "Toggle"])


if __name__ == "__main__":
    main()
