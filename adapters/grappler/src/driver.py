"""Runs a GraphDef in a session with TensorFlow's default optimizations, Grappler among them."""

import os
from typing import Any

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # Its default depends on the processor.

import numpy as np
import tensorflow.compat.v1 as tf

Array = np.typing.NDArray[Any]


def version() -> str:
    return str(tf.__version__)


def run(
    graph: bytes, feeds: dict[str, Array], fetches: list[str], targets: list[str]
) -> list[Array | None]:
    """Returns an array for each fetch, or None if it is dead."""
    fetches = [name if ":" in name else name + ":0" for name in fetches]
    try:
        return step(graph, feeds, fetches, targets)
    except tf.errors.InvalidArgumentError as error:
        if "] does not have value" not in error.message:
            raise
    if len(fetches) == 1:
        return [None]
    # One dead fetch fails the whole step. So fetch each alone, and only run the others.
    nodes = [fetch.split(":")[0] for fetch in fetches if fetch not in feeds]
    return [run(graph, feeds, [fetch], targets + nodes)[0] for fetch in fetches]


def step(
    graph: bytes, feeds: dict[str, Array], fetches: list[str], targets: list[str]
) -> list[Array | None]:
    config = tf.ConfigProto(inter_op_parallelism_threads=-1, intra_op_parallelism_threads=1)
    options, metadata = tf.RunOptions(output_partition_graphs=True), tf.RunMetadata()
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        try:
            tf.import_graph_def(tf.GraphDef.FromString(graph), name="")
        except TypeError:
            pass  # Once the graph is imported, Python fails to wrap a function with a type attr.
        except ValueError as error:  # Shape functions refuse more than kernels do.
            raise NotImplementedError(f"Grappler never got the graph: {error}") from error
        # If Grappler fails, the session silently runs the graph as it is. Only Grappler
        # turns this Mul into a Square.
        x = tf.placeholder(tf.float32, [], name="witness_input")
        witness = tf.identity(tf.multiply(x, x, name="witness"))
        values, *_ = session.run((fetches, targets, witness), {**feeds, x: 1}, options, metadata)
    nodes = [node for part in metadata.partition_graphs for node in part.node]
    if not any(node.op == "Square" and "witness" in node.name for node in nodes):
        raise NotImplementedError("Grappler left the graph unoptimized")
    return list(values)
