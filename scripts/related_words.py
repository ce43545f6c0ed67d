"""Writes the table of related words that `kpi search` ships with: `python -m scripts.related_words`.

It needs `pip install onnxruntime huggingface_hub better-profanity`, and downloads all-MiniLM-L6-v2 and the vocabulary
of bert-base-cased (both Apache-2.0). Each common English word is embedded alone, and its nearest neighbours are kept.
Searching then needs neither the model nor those libraries.
"""

import json
from pathlib import Path

import numpy as np
from better_profanity import profanity
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession

from kpi.text.words import stem as stem_of

MODEL = "Xenova/all-MiniLM-L6-v2"
TABLE = Path(__file__).parents[1] / "agent/kpi/catalog/text/related.txt"
LEAST_NEARNESS, MOST = 0.38, 12
HEADER = "# stem:related words. Written by scripts/related_words.py from all-MiniLM-L6-v2 (Apache-2.0).\n"


def vocabulary(model):
    return json.loads(Path(hf_hub_download(model, "tokenizer.json")).read_bytes())["model"]["vocab"]


def embed(words, tokens):
    session, vectors = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx")), []
    for start in range(0, len(words), 512):
        ids = np.array([[tokens["[CLS]"], tokens[word], tokens["[SEP]"]] for word in words[start : start + 512]])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors.append(session.run(None, inputs)[0].mean(axis=1))
    centred = np.vstack(vectors) - np.vstack(vectors).mean(axis=0)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def main():
    tokens, cased = vocabulary(MODEL), vocabulary("google-bert/bert-base-cased")
    # A word that is only ever capitalised is a name.
    words = [word for word in tokens if word.isascii() and word.isalpha() and len(word) > 2]
    words = [word for word in words if word in cased or word.capitalize() not in cased]
    coarse = set(map(str, profanity.CENSOR_WORDSET))
    words = [word for word in words if word not in coarse]
    vectors = embed(words, tokens)
    forms = {}
    for at, word in enumerate(words):
        forms.setdefault(stem_of(word), []).append(at)
    lines = []
    for stem, own in sorted(forms.items()):
        centre = vectors[own].mean(axis=0)
        nearness = vectors @ (centre / np.linalg.norm(centre))
        nearest = {}
        for at in np.argsort(-nearness)[:40]:
            if nearness[at] > LEAST_NEARNESS and stem_of(words[at]) != stem and len(nearest) < MOST:
                nearest.setdefault(stem_of(words[at]), at)
        if nearest:
            lines.append(f"{stem}:{' '.join(words[at] for at in nearest.values())}\n")
    TABLE.write_text(HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
