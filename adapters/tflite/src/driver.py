"""Converts a GraphDef to TensorFlow Lite's built-in ops, and runs it in the interpreter."""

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
    """Returns an array for each fetch."""
    with tf.Graph().as_default() as model:
        found = tf.import_graph_def(tf.GraphDef.FromString(graph), None, fetches + targets, "")
        inputs = [model.get_tensor_by_name(name) for name in feeds]
        for tensor, array in zip(inputs, feeds.values(), strict=True):
            tensor.set_shape(array.shape)
        with tf.control_dependencies(found[len(fetches) :]):
            outputs = [tf.identity(tensor, "output") for tensor in found[: len(fetches)]]
    converter = tf.lite.TFLiteConverter(model.as_graph_def(), inputs, outputs)
    converter.exclude_conversion_metadata = True
    interpreter = tf.lite.Interpreter(model_content=converter.convert(), num_threads=1)
    interpreter.allocate_tensors()
    for details, array in zip(interpreter.get_input_details(), feeds.values(), strict=True):
        interpreter.set_tensor(details["index"], array)
    interpreter.invoke()
    return [
        interpreter.get_tensor(details["index"]) for details in interpreter.get_output_details()
    ]
