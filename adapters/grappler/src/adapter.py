"""Grappler takes every graph that TensorFlow takes, so it declares no limit."""

import conform_tensorflow
from conform_protocol import Adapter


def start() -> Adapter:
    return conform_tensorflow.start({"name": "grappler"}, is_refusal=lambda _: False)
