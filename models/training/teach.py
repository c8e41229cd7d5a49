"""Have a spaCy model tag unlabelled sentences, for the tagger to learn from.

    python -m models.training.teach DATA WORK en_core_web_md
    python -m models.training.teach DATA WORK en_core_web_trf --disputed en_core_web_md en_core_web_lg

Each finished shard is a file in WORK/<model>/, so a stopped run goes on where it was.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import spacy

from models.training.corpora import unlabelled_sentences

SHARD_SENTENCES = 10_000
KEPT_TAGS = 3


def load_teacher(name: str) -> Any:
    """Load a model's tagger. A transformer runs in 8 bits, which is several times faster on a CPU."""
    teacher = spacy.load(name, enable=["transformer" if name.endswith("trf") else "tok2vec", "tagger"])
    if name.endswith("trf"):
        import torch

        torch.set_num_threads(1)
        torch.backends.quantized.engine = "onednn"
        transformer: Any = teacher.get_pipe("transformer")
        for shim in (shim for layer in transformer.model.walk() for shim in layer.shims):
            for name, layer in shim._model.named_modules():
                # The inputs of each block's last layer have outliers that 8 bits cannot hold.
                if name.endswith(".ffn"):
                    layer.output = _in_bfloat16(layer.output)
            torch.ao.quantization.quantize_dynamic(shim._model, {torch.nn.Linear}, inplace=True)
    return teacher


def _in_bfloat16(linear: Any) -> Any:
    import torch

    class HalfLinear(torch.nn.Module):
        weight, bias = linear.weight.detach().bfloat16(), linear.bias.detach().bfloat16()

        def forward(self, inputs: Any) -> Any:
            return torch.nn.functional.linear(inputs.bfloat16(), self.weight, self.bias).float()

    return HalfLinear()


def tag(teacher: Any, sentences: dict[int, str]) -> dict[str, Any]:
    """Return, per token, its sentence's number, its character span, and its likeliest tags with their odds."""
    encoder, tagger = (pipe for _, pipe in teacher.pipeline)
    by_length = sorted(sentences, key=lambda number: len(sentences[number]))
    spans, scores = [], []
    for first in range(0, len(by_length), 48):
        numbers = by_length[first : first + 48]
        docs = list(encoder.pipe([teacher.make_doc(sentences[number]) for number in numbers]))
        scores += tagger.model.predict(docs)
        for number, doc in zip(numbers, docs, strict=True):
            spans += [(number, token.idx, token.idx + len(token)) for token in doc]
    logits = np.concatenate(scores)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    best = np.argsort(-odds, axis=1)[:, :KEPT_TAGS]
    return {
        "spans": np.array(spans, np.int32),
        "labels": np.array(tagger.labels),
        "tags": best.astype(np.uint8),
        "odds": np.take_along_axis(odds, best, axis=1).astype(np.float16),
    }


def disputed(shards: list[Path]) -> set[int]:
    """Return the sentences in which these teachers differ on, or doubt, whether a word is a noun or an adjective."""
    verdicts = []
    for shard in map(np.load, shards):
        classes = np.array([{"NN": 1, "JJ": 2}.get(label[:2], 0) for label in shard["labels"]])[shard["tags"]]
        verdicts.append([(shard["odds"] * (classes == word_class)).sum(axis=1) for word_class in range(3)])
    agreement = np.mean(verdicts, axis=0).max(axis=0)
    return set(shard["spans"][agreement < 0.75, 0].tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("model")
    parser.add_argument("--disputed", nargs="+", help="tag only the sentences that these earlier teachers dispute")
    options = parser.parse_args()
    sentences, teacher = unlabelled_sentences(options.data), load_teacher(options.model)
    (options.work / options.model).mkdir(parents=True, exist_ok=True)
    for first in range(0, len(sentences), SHARD_SENTENCES):
        shard = options.work / options.model / f"{first:07}.npz"
        if not shard.exists():
            wanted = set(range(first, min(first + SHARD_SENTENCES, len(sentences))))
            if options.disputed:
                wanted = disputed([options.work / model / shard.name for model in options.disputed])
            np.savez(shard, **tag(teacher, {number: sentences[number] for number in sorted(wanted)}))
            print(f"{shard}: {len(wanted):,} sentences, of {len(sentences):,} in all", flush=True)


if __name__ == "__main__":
    main()
