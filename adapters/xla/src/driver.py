"""Compiles a whole GraphDef with XLA for the CPU, and runs it."""

import os
from typing import Any

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # Its default depends on the processor.

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.compiler.tf2xla.python import xla
from tensorflow.python.eager import context

Array = np.typing.NDArray[Any]


def version() -> str:
    return str(tf.__version__)


def run(
    graph: bytes, feeds: dict[str, Array], fetches: list[str], targets: list[str]
) -> list[Array | None]:
    """Returns an array for each fetch."""
    graph_def = tf.GraphDef.FromString(graph)
    # wrap_function registers the library for good, where an earlier graph's names would clash.
    for function in graph_def.library.function:
        while context.context().has_function(function.signature.name):
            context.remove_function(function.signature.name)
    config = tf.ConfigProto(inter_op_parallelism_threads=-1, intra_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        tf.import_graph_def(tf.GraphDef(library=graph_def.library))
        whole = tf.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
        pruned = whole.prune(list(feeds), [fetches, targets])

        def body(*args: Any) -> Any:
            # The barrier has no kernel but XLA's, so this cannot run uncompiled.
            return pruned(*args)[0], xla.optimization_barrier(tf.constant(0))

        compiled = tf.function(body, jit_compile=True, autograph=False)
        arrays = list(feeds.values())
        args = [tf.placeholder(array.dtype, array.shape) for array in arrays]
        values, _ = session.run(compiled(*args), dict(zip(args, arrays, strict=True)))
    return list(values)
