"""Runs the four review strategies on the files of amazon_files.py, and prints each stage's time, memory and disk usage.

Usage: pipeline.py DIRECTORY [EPOCHS]
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from speed import ROOT, measure_command

ITSREC = ROOT / "build/bin/itsrec"


def read_resident_sizes(workspace: str) -> list[int]:
    """Returns the resident bytes of each process whose command line contains the path `workspace`."""
    sizes = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if workspace.encode() in (process / "cmdline").read_bytes():
                sizes.append(4096 * int((process / "statm").read_text().split()[1]))
        except OSError:
            continue
    return sizes


def main() -> None:
    directory = Path(sys.argv[1]).resolve()
    epochs = int(sys.argv[2]) if len(sys.argv) > 2 else 2
    files = [directory / "reviews.json.gz", "--items", directory / "meta.json.gz"]
    with tempfile.TemporaryDirectory() as workspace:
        common_arguments = ["--json", "--workspace", workspace]
        load_measurement = measure_command(ITSREC, "inspect", *files, *common_arguments)
        counts = {key: load_measurement.result[key] for key in ("users", "items", "interactions")}
        print(f"Loading: {load_measurement.seconds:.0f} s, {load_measurement.gigabytes:.2f} GB, {counts}", flush=True)

        study = Path(workspace) / "study.json"
        strategies = {"reviews.strategy": ["all", "helpful", "recent", "random"]}
        study.write_text(json.dumps({"settings": {"train.epochs": epochs}, "vary": strategies, "seeds": [1]}))
        samples: list[list[int]] = []

        def sample_memory_usage() -> None:
            while True:
                samples.append(read_resident_sizes(workspace))
                time.sleep(0.3)

        threading.Thread(target=sample_memory_usage, daemon=True).start()
        study_measurement = measure_command(ITSREC, "run", study, *files, *common_arguments)
        for run in study_measurement.result:
            times = [f"{epoch['train_seconds']:.0f} + {epoch['validation_seconds']:.0f}" for epoch in run["epochs"]]
            print(
                f"{run['name']}: encoding {run['encoding_seconds']:.0f} s, run {run['seconds']:.0f} s, epochs {times}"
            )
        peak_total_bytes = max(map(sum, samples))
        peak_process_bytes = max(max(sizes, default=0) for sizes in samples)
        print(
            f"Study: {study_measurement.seconds:.0f} s, peak {peak_total_bytes / 1e9:.2f} GB in total, "
            f"{peak_process_bytes / 1e9:.2f} GB in one process"
        )
        subprocess.run([ITSREC, "disk", "--workspace", workspace], check=True)


if __name__ == "__main__":
    main()
