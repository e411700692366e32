"""Print a map's cells and objects, as pytmx reads them, as JSON."""

import json
import sys
from pathlib import Path

import pytmx


def main(path: str) -> None:
    # pytmx needs the project's classes, in a file of their own, to read a class property.
    project = json.loads(Path(path).with_name("millbrook.tiled-project").read_text())
    classes = Path(path).with_name("propertytypes.json")
    classes.write_text(json.dumps(project["propertyTypes"]))
    level = pytmx.TiledMap(path, str(classes))
    # pytmx numbers each tile and flip itself; this leads back to the file's values.
    stored: dict[int, int] = {0: 0}
    for gid, uses in level.gidmap.items():
        for own, flags in uses:
            stored[own] = (
                gid | flags.flipped_horizontally << 31 | flags.flipped_vertically << 30 | flags.flipped_diagonally << 29
            )
    layers = [layer for layer in level.layers if isinstance(layer, pytmx.TiledTileLayer)]
    cells = [[stored[own] for row in layer.data for own in row] for layer in layers]
    names = ("note", "count", "speed", "dark")
    objects = [[thing.id, thing.name or "", thing.x, *(thing.properties[n] for n in names)] for thing in level.objects]
    print(json.dumps({"cells": cells, "objects": objects}))


if __name__ == "__main__":
    main(sys.argv[1])
