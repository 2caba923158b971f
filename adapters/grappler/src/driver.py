"""Runs a GraphDef in a session with TensorFlow's default optimizations, Grappler among them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # Its default depends on the processor.

import numpy as np
import tensorflow.compat.v1 as tf

Array = np.typing.NDArray[Any]
Step = Callable[[dict[str, Array], list[str], list[str]], list[Array | None]]


def version() -> str:
    return str(tf.__version__)


def run(
    graph: bytes, feeds: dict[str, Array], fetches: list[str], targets: list[str]
) -> list[Array | None]:
    """Returns an array for each fetch, or None if it is dead."""

    def step(feeds: dict[str, Array], fetches: list[str], targets: list[str]) -> list[Array | None]:
        with session_of(graph) as step_in_session:
            return step_in_session(feeds, fetches, targets)

    return with_dead_fetches(step, feeds, fetches, targets)


@contextmanager
def prepared(graph: bytes) -> Iterator[Step]:
    """Gives a function like run, all of whose calls share one session."""
    with session_of(graph) as step:
        yield partial(with_dead_fetches, step)


def with_dead_fetches(
    step: Step, feeds: dict[str, Array], fetches: list[str], targets: list[str]
) -> list[Array | None]:
    fetches = [name if ":" in name else name + ":0" for name in fetches]
    try:
        return step(feeds, fetches, targets)
    except tf.errors.InvalidArgumentError as error:
        if "] does not have value" not in error.message:
            raise
    if len(fetches) == 1:
        return [None]
    # One dead fetch fails the whole step. So fetch each alone, and only run the others.
    nodes = [fetch.split(":")[0] for fetch in fetches if fetch not in feeds]
    return [with_dead_fetches(step, feeds, [fetch], targets + nodes)[0] for fetch in fetches]


@contextmanager
def session_of(graph: bytes) -> Iterator[Step]:
    def step(feeds: dict[str, Array], fetches: list[str], targets: list[str]) -> list[Array | None]:
        options, metadata = tf.RunOptions(output_partition_graphs=True), tf.RunMetadata()
        values, *_ = session.run((fetches, targets, witness), {**feeds, x: 1}, options, metadata)
        nodes = [node for part in metadata.partition_graphs for node in part.node]
        if not any(node.op == "Square" and "witness" in node.name for node in nodes):
            raise NotImplementedError("Grappler left the graph unoptimized")
        return list(values)

    config = tf.ConfigProto(inter_op_parallelism_threads=-1, intra_op_parallelism_threads=1)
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
        yield step
