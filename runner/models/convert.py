"""SmolLM2's published weights as an 8-bit GGUF file. llama.cpp's own converter would need torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Q8 = gguf.GGMLQuantizationType.Q8_0
Tensor = NDArray[np.float32]


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama", use_temp_file=True)
    _add_shape(writer, config)
    _add_vocabulary(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in _tensors(folder / "model.safetensors"):
        layer = name.removesuffix(".weight")
        if heads := rotated.get(layer.rpartition(".")[2]):
            tensor = _interleave(tensor, heads)
        if tensor.ndim == 1:
            writer.add_tensor(f"{names[layer]}.weight", tensor)
        else:
            writer.add_tensor(f"{names[layer]}.weight", gguf.quantize(tensor, Q8), raw_dtype=Q8)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def _tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    """A safetensors file is a length, a JSON index and the data. Its library cannot give numpy bfloat16."""
    with path.open("rb") as file:
        index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        index.pop("__metadata__", None)
        data = file.tell()
        for name, entry in index.items():
            if entry["dtype"] != "BF16":
                raise ValueError(f"{name} is {entry['dtype']}, not BF16")
            start, end = entry["data_offsets"]
            file.seek(data + start)
            raw = np.frombuffer(file.read(end - start), np.uint8)
            yield name, gguf.dequantize(raw, gguf.GGMLQuantizationType.BF16).reshape(entry["shape"])


def _interleave(tensor: Tensor, heads: int) -> Tensor:
    """Rotary embeddings pair each head's two halves in the published weights, but neighbours in llama.cpp."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
