"""What XLA takes."""

import conform_tensorflow
from conform_protocol import Adapter


def is_refusal(error: Exception) -> bool:
    return "Detected unsupported operations" in str(error)


def start() -> Adapter:
    return conform_tensorflow.start({"name": "xla"}, is_refusal)
