"""TensorFlow's table of gradient exclusions, and the gradient functions that it describes."""

import functools
import os
from collections.abc import Sequence
from typing import Any

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # Its default depends on the processor.

import numpy as np
import tensorflow as tf
from tensorflow.python import pywrap_tfe
from tensorflow.python.eager import backprop, context, execute
from tensorflow.python.framework import op_def_registry

Array = np.typing.NDArray[Any]
# None stands for a tensor, or a whole list, that is withheld or has no gradient.
Arrays = Sequence[Array | None] | None

tf.config.threading.set_intra_op_parallelism_threads(1)

_MOST_TENSORS = 64  # No index in the table is as high.


def version() -> str:
    return str(tf.__version__)


@functools.lru_cache(maxsize=4096)
def unused(op: str) -> tuple[list[int] | None, ...]:
    """Returns the inputs and the outputs that a tape drops. None means the whole list."""
    # The table has no Python name, but shows in what the tape hands its gradient callback.
    kept: list[Any] = []

    def observe(_op: str, _attrs: Any, count: int, inputs: Any, outputs: Any, *_: Any) -> Any:
        kept.extend((inputs, outputs))
        return [None] * count

    x, y = tf.constant(0.0), tf.constant(1.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        backprop.record_gradient(op, [x] * _MOST_TENSORS, (), [y] * _MOST_TENSORS)
    pywrap_tfe.TFE_Py_RegisterGradientFunction(observe)
    try:
        tape.gradient(y, x, output_gradients=y)
    finally:
        pywrap_tfe.TFE_Py_RegisterGradientFunction(backprop._gradient_function)
    return tuple(
        None if tensors is None else [i for i, t in enumerate(tensors) if t is None]
        for tensors in kept
    )


def forward(op: bytes, inputs: Arrays) -> Arrays:
    """Runs an op, which is a serialized NameAttrList."""
    ref = tf.compat.v1.NameAttrList.FromString(op)
    count = sum(_length(arg, ref.attr) for arg in op_def_registry.get(ref.name).output_arg)
    outputs = execute.execute(
        ref.name.encode(), count, _tensors(inputs), _attrs(ref), context.context()
    )
    return _arrays(outputs or [])


def backward(op: bytes, inputs: Arrays, outputs: Arrays, upstream: Arrays) -> Arrays:
    """Calls the op's registered gradient function, as a tape does."""
    ref = tf.compat.v1.NameAttrList.FromString(op)
    count = sum(_length(arg, ref.attr) for arg in op_def_registry.get(ref.name).input_arg)
    kept = _tensors(inputs), _tensors(outputs)
    gradients = backprop._gradient_function(
        ref.name, _attrs(ref), count, *kept, _tensors(upstream), None, ""
    )
    return _arrays(gradients if isinstance(gradients, list | tuple) else [gradients])


def _length(arg: Any, attrs: Any) -> int:
    if arg.type_list_attr:
        return len(attrs[arg.type_list_attr].list.type)
    return int(attrs[arg.number_attr].i) if arg.number_attr else 1


def _attrs(ref: Any) -> tuple[Any, ...]:
    """Returns names and values in turn, as eager execution takes them."""
    flat: list[Any] = []
    for name, attr in ref.attr.items():
        kind = attr.WhichOneof("value")
        value = getattr(attr, kind)
        if kind == "list":
            value = [item for _, items in value.ListFields() for item in items]
        flat += [name, tf.TensorShape(value) if kind == "shape" else value]
    return tuple(flat)


def _tensors(arrays: Arrays) -> list[Any] | None:
    return None if arrays is None else [None if a is None else tf.constant(a) for a in arrays]


def _arrays(tensors: Sequence[Any]) -> Arrays:
    return [None if t is None else np.asarray(tf.convert_to_tensor(t)) for t in tensors]
