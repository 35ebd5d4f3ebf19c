"""Prints what BOO makes of each line of a commands file, run on tensors without data."""

import json
import shlex
import sys
from importlib import import_module
from typing import Any

registry = import_module("iree.turbine.kernel.boo.op_exports.registry").BooOpRegistry
timing = import_module("iree.turbine.kernel.boo.driver.utils").get_timing_parser()
FakeTensorMode = import_module("torch._subclasses.fake_tensor").FakeTensorMode
FlopCounterMode = import_module("torch.utils.flop_counter").FlopCounterMode


def describe(line: str) -> dict[str, Any]:
    _, words = timing.parse_known_args(shlex.split(line))
    signature = registry.parse_command(words)
    with FakeTensorMode(), FlopCounterMode(display=False) as counter:
        operands = signature.get_sample_args(splat_value=1)
        results = signature.get_nn_module(use_custom=False)(*operands)
    results = results if isinstance(results, tuple) else (results,)
    description = dict(vars(signature))
    description["torch_result_shapes"] = [list(it.shape) for it in results]
    if not words[0].startswith("layernorm") and signature.is_forward:
        moved = sum(it.numel() * it.element_size() for it in (*operands, *results))
        description["cost"] = [counter.get_total_flops(), moved]
    return description


with open(sys.argv[1]) as file:
    json.dump([describe(line) for line in file], sys.stdout, default=str)
