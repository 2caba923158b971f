"""Grappler takes every graph that TensorFlow takes, once the importer has inferred its shapes."""

import conform_tensorflow
from conform_protocol import Adapter

LACKS = """
    channels-first-matrix computed-unknown-rank matrix-for-vector non-scalar-flow
    reversed-absent-axis scalar-for-vector vector-for-scalar wrong-element-shape
"""


def start() -> Adapter:
    hello = {"name": "grappler", "lacks": LACKS.split()}
    return conform_tensorflow.start(hello)
