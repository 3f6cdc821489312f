"""Faster matrix products for inference on x86 CPUs."""

import os

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

_MIN_ROWS = 8
# oneDNN keeps over half a megabyte of code for each of 1,024 shapes, and batches seldom have the same shape twice.
for _cache in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "64")


def cpu_has_bfloat16() -> bool:
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


class PackedLinear(nn.Module):
    """A linear layer on oneDNN with its weights laid out once; PyTorch's default is far slower on AMD."""

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight = weight[:0].detach().clone()  # models read its dtype
        self.bias = None if bias is None else bias.detach().to(dtype, copy=True)
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach().to(dtype).contiguous(), 256)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1]).to(self.packed.dtype)
        count = len(rows)
        if count < _MIN_ROWS:  # fewer rows take a kernel that rounds differently
            rows = nn.functional.pad(rows, (0, 0, 0, _MIN_ROWS - count))
        outputs = torch.ops.mkldnn._linear_pointwise(rows, self.packed, self.bias, "none", [], "")
        return outputs[:count].to(inputs.dtype).view(*inputs.shape[:-1], -1)


def pack_linear_layers(model: nn.Module, *, exact: bool) -> None:
    """Speed up a model that semdom loaded itself. Unless `exact`, products may run in bfloat16."""
    x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    if next(model.parameters()).device.type != "cpu" or not x86 or not torch.backends.mkldnn.is_available():
        return
    reduced = not exact and cpu_has_bfloat16()
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if type(layer) is nn.Linear or isinstance(layer, Conv1D):
                weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
                # Logits stay in float32: in bfloat16 many words and labels would tie.
                is_output = len(weight) < 64 or len(weight) > 10_000
                dtype = torch.bfloat16 if reduced and not is_output else torch.float32
                setattr(parent, name, PackedLinear(weight, layer.bias, dtype))
    # While any weight lies in the mapped file, all of the file stays in memory.
    for tensor in (*model.parameters(), *model.buffers()):
        tensor.data = tensor.data.clone()
