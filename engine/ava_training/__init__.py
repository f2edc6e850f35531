"""Rebuilds every shipped model from public corpora. Needs torch; not part of the wheel."""

import os

import ava_engine  # noqa: F401 - turns onnxruntime's telemetry off, before Piper or the quantiser imports it

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # For transformers.
