"""spaCy's transformer, RoBERTa tuned on OntoNotes, gives each token its tags, its head and its place in a name."""

from typing import Any

import numpy as np
import spacy
import torch

from models.training.teach import KEPT_TAGS

BATCH_SENTENCES = 64


class _HalfLinear(torch.nn.Module):
    """Multiplies in 16 bits, which is three times as fast where the processor has them."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.layer = layer.bfloat16()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.layer(inputs.bfloat16()).float()


def load() -> Any:
    teacher = spacy.load("en_core_web_trf", exclude=["attribute_ruler", "lemmatizer"])
    [encoder] = [node.shims[0]._model for node in teacher.get_pipe("transformer").model.walk() if node.shims]
    for module in list(encoder.modules()):
        for name, child in module.named_children():
            if isinstance(child, torch.nn.Linear):
                setattr(module, name, _HalfLinear(child))
    return teacher


def label(teacher: Any, texts: list[str]) -> dict[str, Any]:
    """Return a row for each token. `spans` has its text's number and its characters, and `heads` counts rows."""
    docs, scores = list(map(teacher.make_doc, texts)), {}
    pieces = teacher.get_pipe("transformer").model.get_ref("piece_encoder").predict(docs)
    by_length = sorted(range(len(docs)), key=lambda number: len(pieces[number].dataXd))
    for first in range(0, len(docs), BATCH_SENTENCES):
        numbers = by_length[first : first + BATCH_SENTENCES]
        batch = list(teacher.get_pipe("transformer").pipe([docs[number] for number in numbers]))
        scores |= zip(numbers, teacher.get_pipe("tagger").model.predict(batch), strict=True)
        for doc in teacher.get_pipe("ner").pipe(teacher.get_pipe("parser").pipe(batch)):
            doc._.trf_data = None
    odds = torch.from_numpy(np.concatenate([scores[number] for number in range(len(docs))])).softmax(1).topk(KEPT_TAGS)
    tokens = [(number, token) for number, doc in enumerate(docs) for token in doc]
    return {
        "texts": np.array(texts),
        "spans": np.array([(number, token.idx, token.idx + len(token)) for number, token in tokens], np.int32),
        "labels": np.array(teacher.get_pipe("tagger").labels),
        "tags": odds.indices.numpy().astype(np.uint8),
        "odds": odds.values.numpy().astype(np.float16),
        "heads": np.array([row + token.head.i - token.i for row, (_, token) in enumerate(tokens)], np.int32),
        "relations": np.array([token.dep_ for _, token in tokens]),
        "names": np.array([f"{token.ent_iob_}-{token.ent_type_}" for _, token in tokens]),
    }
