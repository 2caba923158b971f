"""Compiles a whole GraphDef with XLA for the CPU, and runs it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # Its default depends on the processor.

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.compiler.tf2xla.python import xla

Array = np.typing.NDArray[Any]
Step = Callable[[dict[str, Array], list[str], list[str]], list[Array | None]]


def version() -> str:
    return str(tf.__version__)


def run(
    graph: bytes, feeds: dict[str, Array], fetches: list[str], targets: list[str]
) -> list[Array | None]:
    """Returns an array for each fetch."""
    graph_def = needed(graph, [*fetches, *targets, *feeds])
    with session_with(graph_def.library) as session:
        args = {name: tf.placeholder(array.dtype, array.shape) for name, array in feeds.items()}
        call = compiled_call(graph_def, args, fetches, targets)
        values, _ = session.run(call, {args[name]: array for name, array in feeds.items()})
    return list(values)


@contextmanager
def prepared(graph: bytes) -> Iterator[Step]:
    """Gives a function like run. Its calls share one session and, if only the values or shapes of
    their feeds differ, one function, which XLA compiles again as it sees fit."""
    whole = tf.GraphDef.FromString(graph)
    shapes = {
        node.name + ":0": tf.TensorShape(node.attr["shape"].shape)
        for node in whole.node
        if node.op == "Placeholder" and "shape" in node.attr
    }
    calls: dict[str, Any] = {}

    def step(feeds: dict[str, Array], fetches: list[str], targets: list[str]) -> list[Array | None]:
        if (key := repr((list(feeds), fetches, targets))) not in calls:
            args = {name: tf.placeholder(feeds[name].dtype, shapes.get(name)) for name in feeds}
            graph_def = needed(graph, [*fetches, *targets, *feeds])
            calls[key] = args, compiled_call(graph_def, args, fetches, targets)
        args, call = calls[key]
        values, _ = session.run(call, {args[name]: array for name, array in feeds.items()})
        return list(values)

    with session_with(whole.library) as session:
        yield step


def needed(graph: bytes, names: list[str]) -> Any:
    wanted = [name.split(":")[0] for name in names]
    return tf.graph_util.extract_sub_graph(tf.GraphDef.FromString(graph), wanted)


@contextmanager
def session_with(library: Any) -> Iterator[Any]:
    config = tf.ConfigProto(inter_op_parallelism_threads=-1, intra_op_parallelism_threads=1)
    # Nothing else may rewrite the graph, or fold a call that has no arguments.
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        try:
            tf.import_graph_def(tf.GraphDef(library=library))
        except TypeError as error:
            raise NotImplementedError(f"Python cannot wrap a function: {error}") from error
        yield session


def compiled_call(
    graph_def: Any, args: dict[str, Any], fetches: list[str], targets: list[str]
) -> Any:
    """Adds a call of the compiled graph, with a tensor for each fed name, to the default graph."""
    fetches = [name if ":" in name else name + ":0" for name in fetches]
    for node in graph_def.node:
        # A Placeholder does not compile, even once input_map has left it unread.
        if node.op == "Placeholder" and (node.name + ":0" in args or node.name in args):
            node.op = "Const"
            node.attr["value"].tensor.dtype = node.attr["dtype"].type
            node.attr.pop("shape", None)

    @tf.function(jit_compile=True, autograph=False)  # type: ignore[untyped-decorator]
    def compiled(*fed: Any) -> Any:
        found = tf.import_graph_def(graph_def, dict(zip(args, fed, strict=True)), fetches + targets)
        with tf.control_dependencies(found[len(fetches) :]):
            # This op has no kernel but XLA's, so the function cannot run uncompiled.
            return found[: len(fetches)], xla.remove_dynamic_dimension_size([0], 0)

    return compiled(*args.values())
