"""Times one job of a peer library, and prints the result as JSON. speed.py runs this in the peers' environment.

Usage: peers.py JOB FILE SECONDS [OPTION]
An epoch that exceeds SECONDS is stopped at that point, and its time is extrapolated.
"""

import copy
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

HIDDEN_SIZE = 64
LAYER_COUNT = 2
HEAD_COUNT = 2
MAX_LENGTH = 50
BATCH_SIZE = 256
DROPOUT_RATE = 0.5
WARMUP_BATCH_COUNT = 2
JobResult = dict[str, float]


def read_histories(file: Path) -> list[list[int]]:
    return [[int(item) for item in line.split()[1:]] for line in file.read_text().splitlines()]


def make_interaction_frame(sequences: list[list[int]]) -> pd.DataFrame:
    rows = [(user, item, step) for user, items in enumerate(sequences) for step, item in enumerate(items)]
    return pd.DataFrame(rows, columns=["user_id", "item_id", "step"])


def make_rectools_dataset(sequences: list[list[int]]) -> Any:  # noqa: ANN401
    from rectools.dataset import Dataset

    rows = make_interaction_frame(sequences)
    return Dataset.construct(rows.assign(weight=1.0, datetime=pd.to_datetime(rows.pop("step"), unit="D")))


def make_rectools_model(loss: str, callbacks: list[Any], epochs: int) -> Any:  # noqa: ANN401
    from pytorch_lightning import Trainer
    from rectools.models import SASRecModel

    def make_trainer() -> Trainer:
        quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
        return Trainer(max_epochs=epochs, callbacks=callbacks, accelerator="cpu", enable_model_summary=False, **quiet)

    sizes = {
        "n_blocks": LAYER_COUNT,
        "n_heads": HEAD_COUNT,
        "n_factors": HIDDEN_SIZE,
        "session_max_len": MAX_LENGTH,
        "batch_size": BATCH_SIZE,
    }
    return SASRecModel(dropout_rate=DROPOUT_RATE, loss=loss, lr=0.003, get_trainer_func=make_trainer, **sizes)


def time_rectools_epoch(file: Path, seconds: float, loss: str) -> JobResult:
    from pytorch_lightning.callbacks import LambdaCallback

    batch_end_times: list[float] = []

    def record_batch_end(trainer: Any, *_: object) -> None:  # noqa: ANN401
        batch_end_times.append(time.perf_counter())
        trainer.should_stop = (
            len(batch_end_times) > WARMUP_BATCH_COUNT + 1
            and batch_end_times[-1] - batch_end_times[WARMUP_BATCH_COUNT] > seconds
        )

    sequences = [items[:-2] for items in read_histories(file)]
    make_rectools_model(loss, [LambdaCallback(on_train_batch_end=record_batch_end)], 1).fit(
        make_rectools_dataset(sequences)
    )
    return {
        "seconds": (batch_end_times[-1] - batch_end_times[WARMUP_BATCH_COUNT])
        / (len(batch_end_times) - WARMUP_BATCH_COUNT - 1)
        * len(sequences)
        / BATCH_SIZE
    }


def time_rectools_run(file: Path, *_: object) -> JobResult:
    """Times a run from `file` to the test NDCG@10. As in itsrec, early stopping has a patience of ten epochs.
    Validation runs every fifth epoch and is excluded from the time, which favours the peer."""
    start = time.perf_counter()
    sequences = read_histories(file)
    model = make_rectools_model("BCE", [], 1)
    training = make_rectools_dataset([items[:-2] for items in sequences])

    def compute_ndcg(target_index: int) -> float:
        history_dataset = make_rectools_dataset([items[:target_index] for items in sequences])
        top = model.recommend(range(len(sequences)), history_dataset, k=10, filter_viewed=True)
        hits = top[top["item_id"] == top["user_id"].map(lambda user: sequences[user][target_index])]
        return float((1 / np.log2(hits["rank"] + 1)).sum()) / len(sequences)

    seconds, epochs = time.perf_counter() - start, 0
    best_ndcg, best_epoch, weights = -1.0, 0, None
    while epochs < best_epoch + 10:
        start = time.perf_counter()
        model.fit_partial(training, min_epochs=5, max_epochs=5)
        seconds += time.perf_counter() - start
        epochs += 5
        validation = compute_ndcg(-2)
        if validation > best_ndcg:
            best_ndcg, best_epoch, weights = validation, epochs, copy.deepcopy(model.lightning_model.state_dict())
        print(f"Epoch {epochs}: {validation:.4f} after {seconds:.0f} s", file=sys.stderr, flush=True)
    start = time.perf_counter()
    model.lightning_model.load_state_dict(weights)
    test = compute_ndcg(-1)
    return {"seconds": seconds + time.perf_counter() - start, "ndcg": test, "epochs": epochs}


def time_recbole_job(file: Path, seconds: float, name: str) -> JobResult:
    """Times one training epoch of the model `name`; for SASRec, full ranking of every user instead."""
    from recbole.config import Config
    from recbole.data import create_dataset, data_preparation
    from recbole.utils import get_model, get_trainer

    rows = make_interaction_frame(read_histories(file))
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        Path("data").mkdir()
        rows.to_csv(
            "data/data.inter", sep="\t", index=False, header=["user_id:token", "item_id:token", "timestamp:float"]
        )
        settings: dict[str, object] = {
            "data_path": ".",
            "load_col": {"inter": ["user_id", "item_id", "timestamp"]},
            "eval_args": {"split": {"LS": "valid_and_test"}, "order": "TO", "mode": "full"},
            "MAX_ITEM_LIST_LENGTH": 5 if name == "Caser" else MAX_LENGTH,
            "train_batch_size": {"BPR": 2048, "Caser": 1024}.get(name, BATCH_SIZE),
            "n_layers": LAYER_COUNT,
            "n_heads": HEAD_COUNT,
            "nh": 16,
            "nv": 4,
            "use_gpu": False,
        } | dict.fromkeys(["embedding_size", "hidden_size", "inner_size"], HIDDEN_SIZE)
        if name != "BPR":
            settings["train_neg_sample_args"] = None
        sys.argv[1:] = []
        config = Config(model=name, dataset="data", config_dict=settings)
        training, validation, _ = data_preparation(config, create_dataset(config))
        model = get_model(name)(config, training.dataset)
        trainer = get_trainer(config["MODEL_TYPE"], name)(config, model)
        start = time.perf_counter()
        if name == "SASRec":
            trainer.evaluate(validation, load_best_model=False)
            return {"seconds": time.perf_counter() - start}
        for timed_batch_count, batch in enumerate(training, start=1 - WARMUP_BATCH_COUNT):
            trainer.optimizer.zero_grad()
            model.calculate_loss(batch).backward()
            trainer.optimizer.step()
            if timed_batch_count == 0:
                start = time.perf_counter()
            elif timed_batch_count > 0 and time.perf_counter() - start > seconds:
                break
        return {"seconds": (time.perf_counter() - start) / timed_batch_count * len(training)}


def time_encoding(file: Path, _: float, name: str) -> JobResult:
    from sentence_transformers import SentenceTransformer

    texts = file.read_text().splitlines()
    model = SentenceTransformer(name, device="cpu")
    model.max_seq_length = min(model.max_seq_length, 256)
    model.encode(texts[:8])
    start = time.perf_counter()
    model.encode(texts)
    seconds = time.perf_counter() - start
    sizes = model[0].auto_model.config
    lengths = np.array([len(ids) for ids in model.tokenizer(texts, truncation=True, max_length=256)["input_ids"]])
    per_token = 4 * sizes.hidden_size + 2 * sizes.intermediate_size + 2 * lengths
    return {
        "seconds": seconds,
        "flop_count": float((2 * lengths * per_token).sum()) * sizes.hidden_size * sizes.num_hidden_layers,
    }


def time_gemm(*_: object) -> JobResult:
    """Returns the FLOP count and the minimum time of a GEMM with the shape of BERT's feed-forward layer."""
    x, weight = torch.randn(2048, 768), torch.randn(3072, 768)
    times = []
    for _trial in range(30):
        start = time.perf_counter()
        torch.nn.functional.linear(x, weight)
        times.append(time.perf_counter() - start)
    return {"flop_count": 2 * 2048 * 768 * 3072, "seconds": min(times)}


def main() -> None:
    jobs = [time_rectools_epoch, time_rectools_run, time_recbole_job, time_encoding, time_gemm]
    job = {job.__name__: job for job in jobs}[sys.argv[1]]
    print(json.dumps(job(Path(sys.argv[2]).resolve(), float(sys.argv[3]), sys.argv[4])))  # type: ignore[operator]


if __name__ == "__main__":
    main()
