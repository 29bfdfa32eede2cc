"""Exports a pretrained decoder from Hugging Face as ONNX, with its cache as inputs and outputs.

The ports have the names that Optimum gives them.
"""

import argparse

import torch
import transformers


class WithFlatCache(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, ids: torch.Tensor, mask: torch.Tensor, positions: torch.Tensor, *past: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        cache = transformers.DynamicCache.from_legacy_cache(
            tuple(zip(past[::2], past[1::2], strict=True))
        )
        result = self.model(
            input_ids=ids, attention_mask=mask, position_ids=positions, past_key_values=cache
        )
        layers = result.past_key_values.to_legacy_cache()
        return result.logits, *(tensor for layer in layers for tensor in layer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("file")
    arguments = parser.parse_args()
    model = transformers.AutoModelForCausalLM.from_pretrained(
        arguments.name, torch_dtype=torch.float32
    ).eval()
    config = model.config
    heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
    width = config.hidden_size // config.num_attention_heads
    parts = [f"{i}.{kind}" for i in range(config.num_hidden_layers) for kind in ("key", "value")]
    sizes = {"input_ids": "tokens", "attention_mask": "total", "position_ids": "tokens"}
    inputs = {name: {0: "batch", 1: size} for name, size in sizes.items()}
    inputs |= {f"past_key_values.{part}": {0: "batch", 2: "past"} for part in parts}
    outputs = {"logits": {0: "batch", 1: "tokens"}}
    outputs |= {f"present.{part}": {0: "batch", 2: "total"} for part in parts}
    example = (
        torch.ones(2, 3, dtype=torch.int64),
        torch.ones(2, 8, dtype=torch.int64),
        torch.arange(5, 8).expand(2, 3),
        *(torch.zeros(2, heads, 5, width) for _ in parts),
    )
    with torch.no_grad():
        torch.onnx.export(
            WithFlatCache(model),
            example,
            arguments.file,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=inputs | outputs,
            opset_version=17,
            dynamo=False,
        )


if __name__ == "__main__":
    main()
