"""Writes token ids and pooled embeddings from `transformers`, as expected values for the encoder tests.

Usage: make_reference.py OUT.json [TEXTS.txt]
Without TEXTS it generates the committed reference.json, which stores the first 16 dimensions of each embedding.
"""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

# Maps each model id to whether its pooled embedding is L2-normalised.
MODELS = {"sentence-transformers/all-MiniLM-L6-v2": True, "google-bert/bert-base-uncased": False}
MAX_TOKENS = 100
TEXTS = [
    "A sturdy lamp; it doesn't wobble (unlike the $19.99 one)!",
    "",
    "Crème brûlée à São Paulo, İstanbul, ÅNGSTRÖM, straße, ΟΔΟΣ",
    "東京タワーの模型、とても良い。한국어 텍스트 中文",
    "Loved it 😀👍🏽 ❤️ 10/10",
    "zero\u200bwidth\u00a0space\ttab \x07bell soft\u00adhyphen “quoted” — dash… ½ ﬁ",
    "It says [SEP] and [MASK] but not [mask]",
    "unaffordableness " + "x" * 101,
    "again and " * 80,
]


def compute_reference_cases(model_id: str, texts: list[str], dimension_count: int | None) -> list[dict[str, object]]:
    tokenizer = AutoTokenizer.from_pretrained(model_id)
    model = AutoModel.from_pretrained(model_id).eval()
    cases: list[dict[str, object]] = []
    for text in texts:
        ids = tokenizer(text, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        with torch.inference_mode():
            embedding = model(torch.tensor([ids])).last_hidden_state[0].mean(0)
        embedding = embedding / embedding.norm() if MODELS[model_id] else embedding
        values = [round(value, 6) for value in embedding[:dimension_count].tolist()]
        cases.append({"text": text, "ids": ids, "vector": values})
    return cases


def main() -> None:
    extra_texts = Path(sys.argv[2]).read_text(encoding="utf-8").split("\n") if len(sys.argv) > 2 else []
    lines = [
        json.dumps({"model": model_id, **case})
        for model_id in MODELS
        for case in compute_reference_cases(model_id, TEXTS + extra_texts, None if extra_texts else 16)
    ]
    Path(sys.argv[1]).write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
