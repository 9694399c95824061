"""Starts ONNX Runtime the same way everywhere."""

import contextlib
import os
from functools import cache

# From its import on, ONNX Runtime would report its use to Microsoft, under an id for the machine.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime


def open_session(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    _share_one_arena()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Plans are kept for each input shape, and ours never repeat: memory would grow with use.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    session.disable_fallback()
    session._model_bytes = None  # a second copy of the weights, kept only to change providers
    return session


@cache
def _share_one_arena() -> None:
    """Or each of a dozen graphs would keep the most memory that it ever needed."""
    arena, memory = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    with contextlib.suppress(RuntimeError):  # the caller's program has one already
        onnxruntime.create_and_register_allocator(
            onnxruntime.OrtMemoryInfo("Cpu", arena, 0, memory), onnxruntime.OrtArenaCfg({})
        )
