"""What TensorFlow Lite takes."""

import conform_tensorflow
from conform_protocol import Adapter


def is_refusal(error: Exception) -> bool:
    return type(error).__name__ == "ConverterError"


def start() -> Adapter:
    return conform_tensorflow.start({"name": "tflite"}, is_refusal)
