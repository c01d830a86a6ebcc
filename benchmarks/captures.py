"""Accuracy on labelled real recordings: apart for the third that is set aside, for the rest, and for all.

./run python benchmarks/captures.py FOLDER SCORER [--part PART]

FOLDER holds the recordings and their manifest.csv. SCORER is the script that comes with them, which is given a folder.
The third is chosen by the checksums of the file names. Work on the detector or the generator only with the rest in
view, and score that third rarely.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

PARTS = ("in-view", "set-aside", "all")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("--part", choices=PARTS, nargs="+", default=PARTS[:1])
    options = parser.parse_args()
    with (options.folder / "manifest.csv").open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: zlib.crc32(row["file"].encode()))
    third = len(rows) // 3
    for part in options.part:
        with tempfile.TemporaryDirectory() as name:
            for path in options.folder.resolve().iterdir():
                if path.name != "manifest.csv":
                    Path(name, path.name).symlink_to(path)
            with Path(name, "manifest.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(dict(zip(PARTS, (rows[third:], rows[:third], rows), strict=True))[part])
            print(f"{part}:", flush=True)
            subprocess.run([sys.executable, options.scorer, name], check=True)


if __name__ == "__main__":
    main()
