"""Turns the model's published weights into CTranslate2's int8 form, with no PyTorch.

It takes about a gigabyte, which Python would keep, so it runs as a program of its own:
`python conversion.py WEIGHTS FOLDER`.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from numpy.typing import NDArray

_LAYERS = 6
_HEADS = 12
_NORM_EPSILON = 1e-12
# XLM-RoBERTa numbers positions from after its padding token.
_FIRST_POSITION = 2


class Weights:
    """The tensors of a safetensors file. NumPy has no bfloat16, so its library cannot read them."""

    def __init__(self, file: Path) -> None:
        data = np.memmap(file, mode="r")
        header_end = 8 + int.from_bytes(data[:8].tobytes(), "little")
        self._header = json.loads(data[8:header_end].tobytes())
        self._data = data[header_end:]

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        start, end = self._header[name]["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        bits = np.array(self._data[start:end].view("<u2"), np.uint32)
        bits <<= 16
        return bits.view(np.float32).reshape(self._header[name]["shape"])

    def fill_linear(self, spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([self[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([self[f"{name}.bias"] for name in names])

    def fill_norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]


def convert(file: Path, folder: Path) -> None:
    weights = Weights(file)
    encoder = specs.TransformerEncoderSpec(
        _LAYERS, _HEADS, pre_norm=False, activation=specs.Activation.GELU, layernorm_embedding=True
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = words = weights["embeddings.word_embeddings.weight"]
    # Every token is of the first type, so that type's vector can be added here, once.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"][_FIRST_POSITION:]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    weights.fill_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        _fill_layer(layer, weights, f"encoder.layer.{number}")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = _NORM_EPSILON
    model.register_vocabulary([""] * len(words))
    model.validate()
    model.optimize("int8")
    # Only validating needs a name for each token. The encoder is given numbers, and saves 25 MB.
    model.register_vocabulary([model.config.unk_token])
    model.save(str(folder))


def _fill_layer(layer: Any, weights: Weights, name: str) -> None:
    attention = layer.self_attention
    projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
    weights.fill_linear(attention.linear[0], *projections)
    weights.fill_linear(attention.linear[1], f"{name}.attention.output.dense")
    weights.fill_norm(attention.layer_norm, f"{name}.attention.output.LayerNorm")
    weights.fill_linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
    weights.fill_linear(layer.ffn.linear_1, f"{name}.output.dense")
    weights.fill_norm(layer.ffn.layer_norm, f"{name}.output.LayerNorm")


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
