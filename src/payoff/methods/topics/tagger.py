"""A pretrained DistilBERT that tags names. Its six layers run in NumPy, which spares a framework of gigabytes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError

DEFAULT_MODEL = "dslim/distilbert-NER"
_DEFAULT_REVISION = "dfa2838a127384aabb82ed7719e16dab84c42a2a"
_FILES = ["config.json", "tokenizer.json", "model.safetensors"]
KINDS = {"PER": "person", "ORG": "organisation", "LOC": "place"}
_MOST_PIECES_OF_A_WORD = 8


@dataclass(frozen=True)
class Tagger:
    config: dict[str, Any]
    tokenizer: Any
    tensors: dict[str, Floats]

    def pieces(self, word: str) -> list[int]:
        return list(self.tokenizer.encode(word, add_special_tokens=False).ids)[:_MOST_PIECES_OF_A_WORD]

    def tags(self, passages: Sequence[Sequence[int]]) -> list[list[str]]:
        """A tag such as B-PER for each piece of each passage."""
        names = self.config["id2label"]
        return [[names[str(best)] for best in scores.argmax(axis=1)] for scores in self.scores(passages)]

    def scores(self, passages: Sequence[Sequence[int]]) -> list[Floats]:
        """The passages lie end to end, with no padding, and only attention takes them apart."""
        opening, closing = map(self.tokenizer.token_to_id, ("[CLS]", "[SEP]"))
        framed = [[opening, *passage, closing] for passage in passages]
        cuts = np.cumsum([len(passage) for passage in framed])[:-1]
        state = self.tensors["embeddings.word_embeddings.weight"][np.concatenate(framed)]
        state += np.concatenate([self.tensors["embeddings.position_embeddings.weight"][: len(each)] for each in framed])
        state = self._normed(state, "embeddings.LayerNorm")
        for layer in range(self.config["n_layers"]):
            at = f"transformer.layer.{layer}."
            parts = (np.split(self._linear(state, f"{at}attention.{part}_lin"), cuts) for part in "qkv")
            attended = np.concatenate([self._attended(*passage) for passage in zip(*parts, strict=True)])
            state = self._normed(state + self._linear(attended, at + "attention.out_lin"), at + "sa_layer_norm")
            inner = _gelu(self._linear(state, at + "ffn.lin1"))
            state = self._normed(state + self._linear(inner, at + "ffn.lin2"), at + "output_layer_norm")
        return [scores[1:-1] for scores in np.split(self._linear(state, "classifier"), cuts)]

    def _attended(self, *parts: Floats) -> Floats:
        queries, keys, values = (part.reshape(len(part), self.config["n_heads"], -1).swapaxes(0, 1) for part in parts)
        pull = queries @ keys.swapaxes(1, 2) * queries.shape[2] ** -0.5
        pull = np.exp(pull - pull.max(axis=2, keepdims=True))
        return (pull @ values / pull.sum(axis=2, keepdims=True)).swapaxes(0, 1).reshape(parts[0].shape)

    def _linear(self, state: Floats, name: str) -> Floats:
        return state @ self.tensors[name + ".weight"].T + self.tensors[name + ".bias"]

    def _normed(self, state: Floats, name: str) -> Floats:
        standard = (state - state.mean(axis=1, keepdims=True)) / np.sqrt(state.var(axis=1, keepdims=True) + 1e-12)
        return standard * self.tensors[name + ".weight"] + self.tensors[name + ".bias"]


def _gelu(values: Floats) -> Floats:
    return 0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.0356774 * values * values)))


def load_tagger(model: str) -> Tagger:
    """From a folder, or by name from the Hugging Face Hub. The files hold numbers and words, never code."""
    try:
        from huggingface_hub import hf_hub_download
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer
    except ImportError:
        raise InputError('--entities needs an extra. In a clone of Payoff, run: pip install ".[entities]"') from None

    if not (folder := Path(model).expanduser()).is_dir():
        try:
            revision = _DEFAULT_REVISION if model == DEFAULT_MODEL else None
            for file in _FILES:
                folder = Path(hf_hub_download(model, file, revision=revision)).parent
        except (OSError, ValueError):
            raise InputError(
                f"{model} is not a folder, and could not be fetched from the Hugging Face Hub. Check the name and the "
                f"connection, or pass --entity-model with a folder that holds {words.listed(_FILES)}."
            ) from None
    try:
        config = json.loads((folder / "config.json").read_bytes())
        tensors = {
            name.removeprefix("distilbert."): tensor.astype(np.float32, copy=False)
            for name, tensor in load_file(folder / "model.safetensors").items()
        }
        tagger = Tagger(config, Tokenizer.from_file(str(folder / "tokenizer.json")).compile(), tensors)
        tagger.tags([tagger.pieces("Payoff")])
        usable = config["activation"] == "gelu" and any(tag[2:] in KINDS for tag in config["id2label"].values())
    # These libraries raise plain Exception for a damaged file.
    except Exception:
        usable = False
    if not usable:
        raise InputError(
            f"{model} is not a DistilBERT that tags PER, ORG and LOC, saved as {words.listed(_FILES)}. "
            f"Pass --entity-model with one like {DEFAULT_MODEL}."
        )
    return tagger
