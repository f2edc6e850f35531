"""Takes what the device plays out of what the microphone hears."""

from ava_engine.frontend.echo.stream import EchoCanceller

__all__ = ["EchoCanceller"]
