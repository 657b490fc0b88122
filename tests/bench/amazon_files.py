"""Writes synthetic review and metadata files in the file format of Amazon's 2018 release.

Usage: amazon_files.py DIRECTORY [REVIEW_COUNT]
The default size is that of Movies and TV before filtering: 8.8 million reviews by 3.8 million users.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

BLOCK_SIZE = 100_000
VOTES = [f'"vote": "{votes}", ' for votes in ("2", "3", "15", "1,204")] + [""] * 20
ENDINGS = [r"\n\nThe \"end\".", "", "", ""]
RANDOM = np.random.default_rng(0)


def sample_skewed_indices(count: int, size: int, power: float) -> list[int]:
    """Returns `size` indices below `count`. A `power` above 1 favours low indices."""
    return [int(value) for value in (RANDOM.random(size) ** power * count).astype(np.int64)]


def generate_corpus() -> str:
    letters = np.array(list("eeettaaooiinnsshrdlcumwfgypb"))
    words = ["".join(RANDOM.choice(letters, size)) for size in RANDOM.integers(2, 8, 20_000)]
    return " ".join(words[index] for index in sample_skewed_indices(len(words), 4_000_000, 6))


def sample_texts(corpus: str, size: int, median_length: int) -> list[str]:
    """Returns `size` substrings of `corpus`, with log-normal lengths in characters."""
    lengths = np.minimum(RANDOM.lognormal(np.log(median_length), 1.2, size), 20_000).astype(np.int64) + 5
    starts = RANDOM.integers(0, len(corpus) - 21_000, size)
    return [corpus[start : start + length] for start, length in zip(starts.tolist(), lengths.tolist(), strict=True)]


def generate_review_blocks(corpus: str, review_count: int, item_count: int) -> Iterator[str]:
    item_by_review = sorted(sample_skewed_indices(item_count, review_count, 4))  # The real file is sorted by item.
    for first in range(0, review_count, BLOCK_SIZE):
        size = min(BLOCK_SIZE, review_count - first)
        columns = (
            item_by_review[first : first + size],
            sample_skewed_indices(int(review_count * 0.62), size, 3),
            sample_skewed_indices(7000, size, 0.4),
        )
        yield "".join(
            f'{{"overall": 5.0, {VOTES[user % 24]}"verified": true, '
            f'"reviewTime": "03 11, 2013", "reviewerID": "A{user * 2654435761 % 16**12:013X}", "asin": "B{item:09d}", '
            f'"style": {{"Format:": " DVD"}}, "reviewerName": "Customer", '
            f'"reviewText": "{text}{ENDINGS[day % 4]}", "summary": "{text[:24]}", '
            f'"unixReviewTime": {930_000_000 + 86_400 * day}}}\n'
            for item, user, day, text in zip(*columns, sample_texts(corpus, size, 170), strict=True)
        )


def generate_metadata_blocks(corpus: str, item_count: int) -> Iterator[str]:
    for item, text in enumerate(sample_texts(corpus, item_count, 300)):
        record = {"category": ["Movies & TV"], "description": [f"<p>{text}</p>"], "title": text[:40]}
        yield json.dumps({**record, "also_buy": [f"B{item:09d}"] * 20, "asin": f"B{item:09d}"}) + "\n"


def write_gzip(path: Path, blocks: Iterator[str]) -> None:
    with path.open("wb") as file, subprocess.Popen(["gzip", "-1"], stdin=subprocess.PIPE, stdout=file) as compressor:
        assert compressor.stdin is not None
        compressor.stdin.writelines(block.encode() for block in blocks)


def main() -> None:
    directory = Path(sys.argv[1])
    review_count = int(sys.argv[2]) if len(sys.argv) > 2 else 8_800_000
    directory.mkdir(parents=True, exist_ok=True)
    corpus = generate_corpus()
    item_count = review_count // 48
    write_gzip(directory / "meta.json.gz", generate_metadata_blocks(corpus, item_count))
    write_gzip(directory / "reviews.json.gz", generate_review_blocks(corpus, review_count, item_count))


if __name__ == "__main__":
    main()
