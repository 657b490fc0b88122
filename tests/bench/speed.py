"""Times itsrec and peer libraries on the same data, model size, batch size and cores, and prints the speedups.

Usage: speed.py DATA [PART...] [--seconds 30] [--yardstick FILE]
DATA holds beauty-2014/ and musical-instruments-2014/. The peers are installed into .tools/peers on first use.
"""

import argparse
import csv
import io
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / ".tools/peers"
BERT, MINILM = "google-bert/bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"


@dataclass
class Measurement:
    seconds: float
    gigabytes: float
    result: Any


def measure_command(*command: object) -> Measurement:
    """Runs `command`, and returns its wall time, its peak memory and the last JSON value that it prints."""
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(argument) for argument in command], stdout=subprocess.PIPE, stderr=errors, text=True
        )
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read()[-3000:]}")
    result = json.loads(output if output[0] in "[{" else output.splitlines()[-1])
    return Measurement(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9, result)


def install_peers() -> None:
    if (PEERS / "installed").exists():
        return
    subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
    pip = [str(PEERS / "bin/pip"), "install", "--quiet"]
    subprocess.run([*pip, "-r", Path(__file__).with_name("requirements.txt")], check=True)
    subprocess.run([*pip, "--no-deps", "recbole==1.2.1"], check=True)
    (PEERS / "installed").touch()


class Benchmark:
    def __init__(self, options: argparse.Namespace, temp_directory: Path) -> None:
        self.options = options
        self.temp_directory = temp_directory
        self.beauty: Path = options.data / "beauty-2014/Beauty.txt"

    def run_itsrec(self, *arguments: object, **settings: object) -> Measurement:
        """Uses a new workspace, so that no run is reused. `__` in a key of `settings` stands for a dot."""
        set_arguments = [f"--set={key.replace('__', '.')}={value}" for key, value in settings.items()]
        with tempfile.TemporaryDirectory(dir=self.temp_directory) as workspace:
            return measure_command(
                ROOT / "build/bin/itsrec", *arguments, *set_arguments, "--json", "--workspace", workspace
            )

    def time_epoch(
        self, *data: object, time_key: str = "train_seconds", epochs: int = 7, **settings: object
    ) -> Measurement:
        run = self.run_itsrec("train", *(data or [self.beauty]), train__epochs=epochs, train__patience=99, **settings)
        run.seconds = statistics.median(epoch[time_key] for epoch in run.result["epochs"])
        return run

    def run_peer(self, job: str, option: object = "", file: Path | None = None) -> Measurement:
        script = Path(__file__).with_name("peers.py")
        run = measure_command(PEERS / "bin/python", script, job, file or self.beauty, self.options.seconds, option)
        run.seconds = run.result["seconds"]
        return run

    def compare_with_padded_pytorch(self, workload: str, ours: Measurement, *arguments: object) -> None:
        if self.options.yardstick:
            run = measure_command(PEERS / "bin/python", self.options.yardstick, *arguments)
            self.print_row(workload, ours, "padded PyTorch", Measurement(run.result, run.gigabytes, None))

    @cached_property
    def gemm_flops(self) -> float:
        run = self.run_peer("time_gemm")
        print(f"GEMM throughput: {run.result['flop_count'] / run.seconds / 1e9:.0f} GFLOP/s")
        return float(run.result["flop_count"] / run.seconds)

    def print_row(self, workload: str, ours: Measurement, name: str, peer: Measurement, flop_count: float = 0) -> None:
        gemm_fraction = f"{flop_count / ours.seconds / self.gemm_flops:.0%}" if flop_count else ""
        cells = [f"{run.seconds:.2f} s, {run.gigabytes:.2f} GB" for run in (ours, peer)]
        print(
            f"| {workload} | {cells[0]} | {name} | {cells[1]} | {peer.seconds / ours.seconds:.2f} | {gemm_fraction} |",
            flush=True,
        )

    @cached_property
    def sequences(self) -> list[list[str]]:
        return [line.split()[1:] for line in self.beauty.read_text().splitlines()]

    def compare_sasrec_epochs(self) -> None:
        prediction_count = sum(len(items) - 3 for items in self.sequences)
        item_count = len({item for items in self.sequences for item in items})
        for loss, peer_loss, candidate_count in [("bce", "BCE", 2), ("softmax", "softmax", item_count)]:
            ours = self.time_epoch(model__kind="sasrec", train__loss=loss, epochs=9 if loss == "bce" else 3)
            flop_count = 6 * prediction_count * 64 * (2 * 6 * 64 + candidate_count)
            self.print_row(
                f"SASRec epoch, {loss}", ours, "RecTools", self.run_peer("time_rectools_epoch", peer_loss), flop_count
            )
            if loss == "bce":
                self.compare_with_padded_pytorch("SASRec epoch, bce", ours, self.beauty)

    def compare_text_overhead(self) -> None:
        """The three fields have few distinct texts, so that BERT computes their 768-dimensional embeddings quickly."""
        items = sorted({item for items in self.sequences for item in items})
        texts, reviews = self.temp_directory / "texts.csv", self.temp_directory / "reviews.csv"
        texts.write_text("item,title,description\n" + "".join(f"{i},a {int(i) % 50},b {int(i) % 40}\n" for i in items))
        reviews.write_text("user,item,review\n" + "".join(f"other,{i},c {int(i) % 30}\n" for i in items))
        without_text = self.time_epoch(model__kind="sasrec", train__loss="bce")
        with_text = self.time_epoch(
            self.beauty, "--items", texts, "--reviews", reviews, text__encoder=BERT, train__loss="bce"
        )
        with_text.seconds -= without_text.seconds
        order = random.Random(1).sample(self.sequences, len(self.sequences))
        rows = 0  # The sum over batches of their distinct items, including one negative per prediction.
        for first in range(0, len(order), 256):
            batch_items = [item for history in order[first : first + 256] for item in history[:-2]]
            rows += len({*batch_items, *random.choices(items, k=len(batch_items) - 256)})
        flop_count = 4 * rows * 3 * 768 * 64
        self.print_row(
            "Overhead of three text fields",
            with_text,
            "GEMM lower bound",
            Measurement(flop_count / self.gemm_flops, 0, None),
            flop_count,
        )

    def compare_baseline_epochs(self) -> None:
        for kind, name in [("bpr", "BPR"), ("gru4rec", "GRU4Rec"), ("caser", "Caser"), ("bert4rec", "BERT4Rec")]:
            self.print_row(
                f"{name} epoch",
                self.time_epoch(model__kind=kind, epochs=3),
                "RecBole",
                self.run_peer("time_recbole_job", name),
            )

    def compare_full_ranking(self) -> None:
        ours = self.time_epoch(time_key="validation_seconds", model__kind="sasrec", train__loss="bce")
        self.print_row("Full ranking of every user", ours, "RecBole", self.run_peer("time_recbole_job", "SASRec"))

    def compare_encoding(self) -> None:
        """Subtracts the time for a single text from ours, because the peer's time excludes loading the model."""
        with zipfile.ZipFile(next((self.options.data / "musical-instruments-2014").glob("*.zip"))) as archive:
            rows = csv.DictReader(io.TextIOWrapper(archive.open(archive.namelist()[0]), encoding="utf-8"))
            reviews = [row["reviewText"] for row in rows]
        with self.beauty.with_name("items.csv").open(encoding="utf-8") as items:
            titles = [row["title"] for row in csv.DictReader(items)]
        single_text_file = self.temp_directory / "one.txt"
        file = self.temp_directory / "texts.txt"
        output_file = self.temp_directory / "vectors.npy"
        single_text_file.write_text("lamp\n")
        for model, count in [(MINILM, 800), (BERT, 130)]:
            texts = {" ".join(text.lower().split()) for text in reviews[:count] + titles[:count]} - {""}
            file.write_text("".join(f"{text}\n" for text in random.Random(1).sample(sorted(texts), len(texts))))
            peer = self.run_peer("time_encoding", model, file)
            for precision in ["fp32", "bf16" if "bf16" in Path("/proc/cpuinfo").read_text() else "int8"]:
                settings = {"text__encoder": model, "text__precision": precision}
                ours = self.run_itsrec("encode", file, "--out", output_file, **settings)
                ours.seconds -= self.run_itsrec("encode", single_text_file, "--out", output_file, **settings).seconds
                workload = f"Encoding, {model.split('/')[1]}, {precision}"
                self.print_row(workload, ours, "sentence-transformers", peer, peer.result["flop_count"])

    def compare_paper_scale_epoch(self) -> None:
        """Generates a dataset with the user and item counts of the paper's Table 1."""
        generator = random.Random(0)
        file = self.temp_directory / "large.txt"
        with file.open("w") as lines:
            for user in range(381_441):
                length = 5 + int(generator.expovariate(1 / 4.56))
                print(user, *generator.sample(range(126_300), length), file=lines)
        sizes: dict[str, Any] = {"model__max_length": 100, "train__batch": 1024, "model__heads": 1}
        ours = self.time_epoch(file, epochs=2, model__kind="sasrec", train__loss="bce", **sizes)
        print(f"SASRec epoch at the paper's size: {ours.seconds:.2f} s, {ours.gigabytes:.2f} GB")
        self.compare_with_padded_pytorch(
            "SASRec epoch, paper scale", ours, "paper-scale", "--length", 100, "--batch", 1024, "--batches", 15
        )

    def compare_worker_counts(self) -> None:
        study = self.temp_directory / "study.json"
        study.write_text(json.dumps({"data": {"interactions": str(self.beauty)}, "seeds": list(range(1, 9))}))
        runs = [self.run_itsrec("run", study, "--jobs", jobs, threads=1, train__epochs=3) for jobs in (2, 1)]
        self.print_row("Eight runs, two jobs", runs[0], "one job", runs[1])

    def compare_end_to_end(self) -> None:
        ours = self.run_itsrec("train", self.beauty)
        peer = self.run_peer("time_rectools_run")
        workload = f"File to result, {len(ours.result['epochs'])} epochs, {ours.result['test']['full']['ndcg@10']:.4f}"
        self.print_row(workload, ours, f"RecTools, {peer.result['epochs']} epochs, {peer.result['ndcg']:.4f}", peer)


PARTS = {
    "epochs": Benchmark.compare_sasrec_epochs,
    "text": Benchmark.compare_text_overhead,
    "baselines": Benchmark.compare_baseline_epochs,
    "ranking": Benchmark.compare_full_ranking,
    "encoding": Benchmark.compare_encoding,
    "large": Benchmark.compare_paper_scale_epoch,
    "jobs": Benchmark.compare_worker_counts,
    "whole": Benchmark.compare_end_to_end,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--seconds", type=float, default=30, help="the time limit of a peer's epoch")
    parser.add_argument("--yardstick", help="a script that prints the seconds of a padded PyTorch epoch")
    options = parser.parse_args()
    install_peers()
    print("| Workload | Ours | Peer | | Speedup | Of GEMM throughput |\n|---|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temp_directory:
        benchmark = Benchmark(options, Path(temp_directory))
        for part in options.parts:
            PARTS[part](benchmark)


if __name__ == "__main__":
    main()
