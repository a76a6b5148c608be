"""Joins Fashion-MNIST's training and test files into one IDX file of images and one list of labels."""

import argparse
import gzip
import struct
from pathlib import Path

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")
GARMENTS = [
    "T-shirt/top",
    "Trouser",
    "Pullover",
    "Dress",
    "Coat",
    "Sandal",
    "Shirt",
    "Sneaker",
    "Bag",
    "Ankle boot",
]


def joined(folder: Path, name: str, header_bytes: int) -> bytes:
    parts = (gzip.decompress((folder / f"{part}-{name}").read_bytes()) for part in ("train", "t10k"))
    return b"".join(part[header_bytes:] for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder to write into")
    parser.add_argument("--source", type=Path, default=DEBIAN_FOLDER, help="the folder of the four .gz files")
    arguments = parser.parse_args()

    labels = joined(arguments.source, "labels-idx1-ubyte.gz", 8)
    pixels = joined(arguments.source, "images-idx3-ubyte.gz", 16)
    arguments.output.mkdir(parents=True, exist_ok=True)
    header = struct.pack(">4B3I", 0, 0, 0x08, 3, len(labels), 28, 28)
    (arguments.output / "fashion-mnist.idx").write_bytes(header + pixels)
    names = "".join(f"{GARMENTS[label]}\n" for label in labels)
    (arguments.output / "fashion-mnist-labels.csv").write_text("garment\n" + names)


if __name__ == "__main__":
    main()
