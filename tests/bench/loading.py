"""Times loading the files of amazon_files.py with itsrec, then with pandas doing the same steps.

Usage: loading.py ITSREC DIRECTORY
Each runs in a separate process, which reads and filters the rows, strips markup and stores the result.
"""

import html
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

HTML_TAG = re.compile(r"<[^>]*>")


def strip_markup(text: str) -> str:
    return " ".join(html.unescape(HTML_TAG.sub(" ", text)).split())


def read_json_lines(path: Path, columns: list[str]) -> pd.DataFrame:
    with pd.read_json(path, lines=True, chunksize=200_000, dtype=False, convert_dates=False) as chunks:
        return pd.concat(chunk.reindex(columns=columns) for chunk in chunks)


def load_with_pandas(directory: Path, output_directory: Path) -> None:
    rows = read_json_lines(
        directory / "reviews.json.gz", ["reviewerID", "asin", "unixReviewTime", "reviewText", "vote"]
    )
    rows = rows.sort_values(["reviewerID", "unixReviewTime"]).drop_duplicates(["reviewerID", "asin"])
    rows = rows[rows.groupby("reviewerID")["asin"].transform("size") >= 5]
    rows["vote"] = rows["vote"].fillna("0").str.replace(",", "").astype(int)
    rows["reviewText"] = rows["reviewText"].map(strip_markup)
    items = read_json_lines(directory / "meta.json.gz", ["asin", "title", "description"]).drop_duplicates("asin")
    items = items[items["asin"].isin(rows["asin"].unique())]
    items["title"] = items["title"].map(strip_markup)
    items["description"] = items["description"].str.join(" ").map(strip_markup)
    rows.to_parquet(output_directory / "rows.parquet", compression=None)
    items.to_parquet(output_directory / "items.parquet", compression=None)
    print(
        json.dumps({"users": rows["reviewerID"].nunique(), "items": rows["asin"].nunique(), "interactions": len(rows)})
    )


def measure_command(name: str, command: list[str]) -> float:
    """Runs `command` with an output directory appended, prints its measurements, and returns its seconds."""
    with tempfile.TemporaryDirectory() as output_directory:
        start = time.perf_counter()
        process = subprocess.Popen([*command, output_directory], stdout=subprocess.PIPE)
        counts = json.load(process.stdout) if process.stdout else {}
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
    count_summary = " / ".join(f"{counts[key]:,}" for key in ("users", "items", "interactions"))
    print(f"{name}: {seconds:.1f} s, peak {usage.ru_maxrss * 1024 / 1e9:.2f} GB, {count_summary}", flush=True)
    return seconds


def main() -> None:
    if sys.argv[1] == "--pandas":
        load_with_pandas(Path(sys.argv[2]), Path(sys.argv[3]))
        return
    itsrec, directory = sys.argv[1:]
    files = [f"{directory}/reviews.json.gz", "--items", f"{directory}/meta.json.gz"]
    itsrec_seconds = measure_command("itsrec", [itsrec, "inspect", *files, "--json", "--workspace"])
    pandas_seconds = measure_command("pandas", [sys.executable, __file__, "--pandas", directory])
    print(f"ratio: {pandas_seconds / itsrec_seconds:.1f}")


if __name__ == "__main__":
    main()
