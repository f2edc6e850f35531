"""Everything AVA does that needs no screen."""

import os

# onnxruntime reads this once, as it is imported. Every way into AVA imports this package first, and child processes
# inherit the variable.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
