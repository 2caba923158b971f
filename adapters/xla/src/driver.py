"""Compiles a whole GraphDef with XLA for the CPU, and runs it."""

import os
from typing import Any

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # Its default depends on the processor.

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.compiler.tf2xla.python import xla

Array = np.typing.NDArray[Any]


def version() -> str:
    return str(tf.__version__)


def run(
    graph: bytes, feeds: dict[str, Array], fetches: list[str], targets: list[str]
) -> list[Array | None]:
    """Returns an array for each fetch."""
    fetches = [name if ":" in name else name + ":0" for name in fetches]
    wanted = [name.split(":")[0] for name in [*fetches, *targets, *feeds]]
    graph_def = tf.graph_util.extract_sub_graph(tf.GraphDef.FromString(graph), wanted)
    for node in graph_def.node:
        # A Placeholder does not compile, even once input_map has left it unread.
        if node.op == "Placeholder" and (node.name + ":0" in feeds or node.name in feeds):
            node.op = "Const"
            node.attr["value"].tensor.dtype = node.attr["dtype"].type
            node.attr.pop("shape", None)

    @tf.function(jit_compile=True, autograph=False)  # type: ignore[untyped-decorator]
    def compiled(*args: Any) -> Any:
        found = tf.import_graph_def(
            graph_def, dict(zip(feeds, args, strict=True)), fetches + targets
        )
        with tf.control_dependencies(found[len(fetches) :]):
            # This op has no kernel but XLA's, so the function cannot run uncompiled.
            return found[: len(fetches)], xla.remove_dynamic_dimension_size([0], 0)

    config = tf.ConfigProto(inter_op_parallelism_threads=-1, intra_op_parallelism_threads=1)
    # Nothing else may rewrite the graph, or fold a call that has no arguments.
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        try:
            tf.import_graph_def(tf.GraphDef(library=graph_def.library))
        except TypeError as error:
            raise NotImplementedError(f"Python cannot wrap a function: {error}") from error
        args = [tf.placeholder(array.dtype, array.shape) for array in feeds.values()]
        values, _ = session.run(compiled(*args), dict(zip(args, feeds.values(), strict=True)))
    return list(values)
