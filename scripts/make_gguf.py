#!/usr/bin/env python3
"""Turns a downloaded SmolLM2 model into an 8-bit GGUF file.

conda-forge's llama.cpp comes without a converter.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]

# A safetensors file starts with the length of its index, in so many bytes.
LENGTH_BYTES = 8

# GGUF's name for each whole number that config.json gives.
SIZES = {
    "llama.block_count": "num_hidden_layers",
    "llama.context_length": "max_position_embeddings",
    "llama.embedding_length": "hidden_size",
    "llama.feed_forward_length": "intermediate_size",
    "llama.attention.head_count": "num_attention_heads",
    "llama.attention.head_count_kv": "num_key_value_heads",
    "tokenizer.ggml.bos_token_id": "bos_token_id",
    "tokenizer.ggml.eos_token_id": "eos_token_id",
}


def load_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def load_weights(path: Path) -> dict[str, Weights]:
    """A safetensors file is the length of an index, the index in JSON, and then the numbers."""
    raw = np.memmap(path, dtype=np.uint8, mode="r")
    data_start = LENGTH_BYTES + int.from_bytes(raw[:LENGTH_BYTES].tobytes(), "little")
    index = json.loads(raw[LENGTH_BYTES:data_start].tobytes())
    data = raw[data_start:]

    weights = {}
    for name in sorted(index.keys() - {"__metadata__"}):
        entry = index[name]
        if entry["dtype"] != "BF16":
            raise SystemExit(f"{path}: expected bfloat16, but {name} is {entry['dtype']}")
        start, end = entry["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        upper_halves = data[start:end].view("<u2")
        both_halves = np.column_stack([np.zeros_like(upper_halves), upper_halves])
        weights[name] = both_halves.view("<f4").reshape(entry["shape"])
    return weights


def pair_rotary_rows(matrix: Weights, head_size: int) -> Weights:
    """Transformers rotates a head's row i with row i + half. llama.cpp wants them side by side."""
    half = head_size // 2
    order = []
    for head_start in range(0, len(matrix), head_size):
        for row in range(head_start, head_start + half):
            order += [row, row + half]
    return matrix[order]


def head_size_of(config: dict[str, Any]) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def describe_model(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for key, field in SIZES.items():
        out.add_uint32(key, config[field])
    out.add_uint32("llama.rope.dimension_count", head_size_of(config))
    out.add_float32("llama.rope.freq_base", float(config["rope_theta"]))
    out.add_float32("llama.attention.layer_norm_rms_epsilon", config["rms_norm_eps"])
    out.add_uint32("general.file_type", gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_uint32("general.quantization_version", gguf.GGML_QUANT_VERSION)


def describe_tokenizer(out: gguf.GGUFWriter, folder: Path) -> None:
    spec = load_json(folder / "tokenizer.json")
    by_id = {number: text for text, number in spec["model"]["vocab"].items()}
    types = [gguf.TokenType.NORMAL] * len(by_id)
    for added in spec["added_tokens"]:
        types[added["id"]] = gguf.TokenType.CONTROL

    # The file gives a merge as a list of two tokens, or as one text with a space between them.
    merges = []
    for merge in spec["model"]["merges"]:
        merges.append(" ".join(merge) if isinstance(merge, list) else merge)

    out.add_string("tokenizer.ggml.model", "gpt2")
    out.add_string("tokenizer.ggml.pre", "smollm")
    out.add_array("tokenizer.ggml.tokens", [by_id[number] for number in range(len(by_id))])
    out.add_array("tokenizer.ggml.token_type", types)
    out.add_array("tokenizer.ggml.merges", merges)
    out.add_bool("tokenizer.ggml.add_bos_token", False)

    chat_template = load_json(folder / "tokenizer_config.json").get("chat_template")
    if chat_template:
        out.add_string("tokenizer.chat_template", chat_template)


def add_weights(out: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    gguf_names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_weights(folder / "model.safetensors").items():
        layer, kind = name.rsplit(".", 1)
        if layer.endswith(("q_proj", "k_proj")):
            weights = pair_rotary_rows(weights, head_size_of(config))

        if weights.ndim > 1:
            storage = gguf.GGMLQuantizationType.Q8_0
        else:
            storage = gguf.GGMLQuantizationType.F32
        stored = gguf.quantize(weights, storage)
        out.add_tensor(f"{gguf_names[layer]}.{kind}", stored, raw_dtype=storage)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder",
        type=Path,
        help="holds config.json, the tokenizer and model.safetensors",
    )
    parser.add_argument("out", type=Path)
    args = parser.parse_args()

    config = load_json(args.folder / "config.json")
    out = gguf.GGUFWriter(args.out, arch="llama")
    describe_model(out, config)
    describe_tokenizer(out, args.folder)
    add_weights(out, args.folder, config)

    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main()
