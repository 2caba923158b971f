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
    if targets:
        raise NotImplementedError("a model has outputs, but no targets")
    fetches = [name if ":" in name else name + ":0" for name in fetches]
    with tf.Graph().as_default() as model:
        try:
            found = tf.import_graph_def(tf.GraphDef.FromString(graph), None, fetches, "")
        except TypeError as error:
            raise NotImplementedError(f"Python cannot wrap a function: {error}") from error
        inputs = [model.get_tensor_by_name(name) for name in feeds]
        for tensor, array in zip(inputs, feeds.values(), strict=True):
            tensor.set_shape(array.shape)
        outputs = [tf.identity(tensor, "output") for tensor in found]
    converter = tf.lite.TFLiteConverter(model.as_graph_def(), inputs, outputs)
    converter.exclude_conversion_metadata = True
    interpreter = tf.lite.Interpreter(model_content=converter.convert(), num_threads=1)
    interpreter.allocate_tensors()
    for details, array in zip(interpreter.get_input_details(), feeds.values(), strict=True):
        if array.dtype == object and array.ndim == 0:  # set_tensor would take its address.
            array = np.ndarray((), f"S{len(array.item())}", array.item())
        interpreter.set_tensor(details["index"], array)
    interpreter.invoke()
    return [  # get_tensor refuses an empty tensor.
        interpreter.get_tensor(d["index"]) if all(d["shape"]) else np.empty(d["shape"], d["dtype"])
        for d in interpreter.get_output_details()
    ]
