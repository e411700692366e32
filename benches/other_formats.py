#!/usr/bin/env python3
"""Time each format besides TMX at two sizes, the second with ten times the cells and objects.

usage: other_formats.py [--seed N] [--tilewright PROGRAM] [--keep DIR] [FORMAT ...]
Needs what against_tiled.py needs. Prints a Markdown table of milliseconds. --keep leaves the files in DIR.
"""

import argparse
import json
import math
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import against_tiled
import make_bench_maps as maps
import numpy as np
import screen_latency
from numpy.random import Generator
from PIL import Image

LAYERS, CELLS_PER_OBJECT = 4, 64
SHEET_SIDE, SPRITE_SIDE = maps.TILE * maps.COLUMNS, 64


def write_tmx(path: Path, rng: Generator, side: int) -> None:
    """Without flips, which Map3 refuses."""
    maps.write_map(path, rng, side, LAYERS, "zlib", side * side // CELLS_PER_OBJECT, flips=False)


def write_ldtk(path: Path, rng: Generator, side: int) -> None:
    def layer(uid: int, kind: str, **contents: object) -> dict[str, object]:
        grid = {"__cWid": side, "__gridSize": maps.TILE, "__opacity": 1, "__tilesetDefUid": 1}
        return {"__identifier": f"Layer{uid}", "__type": kind, "layerDefUid": uid} | grid | contents

    def tiles(index: int) -> list[object]:
        cells = maps.layer_cells(rng, side, index, flips=False)
        places = np.argwhere(cells).tolist()
        return [{"px": [x * maps.TILE, y * maps.TILE], "f": 0, "t": int(cells[y, x]) - 1} for y, x in places]

    places = rng.integers(0, side * maps.TILE, (side * side // CELLS_PER_OBJECT, 2)).tolist()
    entities = [{"__identifier": "Enemy", "iid": str(at), "px": at, "width": 16, "height": 16} for at in places]
    layers = [layer(LAYERS, "Entities", entityInstances=entities)]
    layers += [layer(index, "Tiles", gridTiles=tiles(index)) for index in reversed(range(LAYERS))]
    sheet = {"identifier": "Bench", "uid": 1, "relPath": "bench.png", "pxWid": SHEET_SIDE, "pxHei": SHEET_SIDE}
    definitions = {"layers": [], "tilesets": [sheet | {"tileGridSize": maps.TILE, "spacing": 0, "padding": 0}]}
    level = {"identifier": "Level", "pxWid": side * maps.TILE, "pxHei": side * maps.TILE, "layerInstances": layers}
    path.write_text(json.dumps({"defs": definitions, "defaultGridSize": maps.TILE, "levels": [level]}))


def write_spriteset(path: Path, rng: Generator, side: int) -> None:
    """A texture of `side` squared sprites, shown at 100%, and an animation for each eight."""
    tiles = rng.integers((0, 150, 0), (90, 226, 90), (side, side, 3), np.uint8)
    Image.fromarray(tiles.repeat(SPRITE_SIDE, 0).repeat(SPRITE_SIDE, 1)).save(path.with_suffix(".png"))
    corners = [(x * SPRITE_SIDE, y * SPRITE_SIDE) for y in range(side) for x in range(side)]
    size = f'w="{SPRITE_SIDE}" h="{SPRITE_SIDE}"'
    lines = [f'<texture source="{path.stem}.png"/>', '<ss:option name="view.zoom" value="1"/>']
    lines += [f'<sprite x="{x}" y="{y}" {size} label="S{index}"/>' for index, (x, y) in enumerate(corners)]
    for first in range(0, len(corners) - 8, 8):
        steps = "".join(f'<sprite index="{index}" delay="4"/>' for index in range(first, first + 8))
        lines.append(f'<animation label="A{first}"><sequence>{steps}<goto position="0"/></sequence></animation>')
    path.write_text("\n".join(['<spriteset xmlns:ss="http://subsurfer.sourceforge.net/">', *lines, "</spriteset>\n"]))


@dataclass(frozen=True)
class Format:
    extension: str
    side: int = 256
    # None for a format that is made by converting a TMX.
    write: Callable[[Path, Generator, int], None] | None = None
    reads: bool = True
    writes: bool = True
    tiled_name: str | None = None
    own_extension: str = "tmx"


FORMATS = {
    "JSON": Format("tmj", tiled_name="json"),
    "Lua": Format("lua", reads=False, tiled_name="lua"),
    "CSV": Format("csv", reads=False, tiled_name="csv"),
    "Orx": Format("ini"),
    "Map3": Format("map3"),
    "SQLite": Format("level", side=96),
    "LDtk": Format("ldtk", write=write_ldtk, writes=False),
    "Spriteset": Format("spriteset", side=32, write=write_spriteset, own_extension="tsx"),
}
JOBS = ["Write", "Tiled writes", "Convert to TMX", "Launch until it shows", "Save after one stroke"]


def window(program: str, path: Path, saves: bool) -> list[float | None]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        editor = screen_latency.Editor(stack, home)
        times: list[float | None] = [editor.open([program, str(path)]), None]
        if saves:
            editor.erase((620, 250), (1000, 650))
            times[1] = editor.time_save(path)
        editor.screen.x.close()
    return times


def measure(program: str, form: Format, folder: Path, side: int, seed: int) -> list[float | None]:
    own, foreign = (folder / f"{side}.{extension}" for extension in (form.own_extension, form.extension))

    def timed(*command: str | Path) -> float:
        return against_tiled.milliseconds(list(map(str, command)), folder)

    def convert(source: Path, target: Path) -> float:
        return timed(program, "convert", "--lossy", source, target)

    read: float | None
    if form.write:
        form.write(foreign, np.random.default_rng(seed), side)
        read = convert(foreign, own)
        write = convert(own, foreign.with_stem("again")) if form.writes else None
    else:
        write_tmx(own, np.random.default_rng(seed), side)
        write = convert(own, foreign)
        read = convert(foreign, own.with_stem("again")) if form.reads else None
    by_tiled = foreign.with_stem("tiled")
    theirs = timed("tiled", "--export-map", form.tiled_name, own, by_tiled) if form.tiled_name else None
    shown = window(program, foreign, saves=not form.write) if form.reads else [None, None]
    return [write, theirs, read, *shown]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=list(FORMATS), metavar="FORMAT")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tilewright", type=Path, default=against_tiled.HERE.parent / "target/release/tilewright")
    parser.add_argument("--keep", type=Path)
    args = parser.parse_args()
    print(f"| Small / ten times as large | {' | '.join(JOBS)} |\n{'|---' * (len(JOBS) + 1)}|")
    with tempfile.TemporaryDirectory() as temporary:
        for name in args.names:
            form, folder = FORMATS[name], (args.keep or Path(temporary)).resolve() / name
            folder.mkdir(parents=True, exist_ok=True)
            maps.write_sheet(folder / "bench.png", np.random.default_rng(args.seed))
            sides = (form.side, round(form.side * math.sqrt(10)))
            runs = (measure(str(args.tilewright.resolve()), form, folder, side, args.seed) for side in sides)
            cells = (f"{small:,.0f} / {large:,.0f}" if small else "" for small, large in zip(*runs, strict=True))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
