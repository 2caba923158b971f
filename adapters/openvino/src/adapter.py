"""What OpenVINO takes. It openly refuses all that is left out."""

import re

import driver
from conform_protocol import Adapter, Array, StatusError, UnsupportedError, execution

OPS = """
    Abs Add AddN AddV2 All Any ArgMax ArgMin Assert BatchMatMul BatchMatMulV2 BiasAdd
    BroadcastArgs BroadcastTo Cast Ceil ConcatV2 Const Cos DirectCall Div DivNoNan DynamicStitch
    EmptyTensorList Enter Equal Exit Exp ExpandDims Fill Floor FloorDiv FloorMod GatherV2
    Greater GreaterEqual Identity IdentityN If InvertPermutation IsFinite IsInf IsNan Less
    LessEqual Log Log1p LogicalAnd LogicalNot LogicalOr LoopCond MatMul Max Maximum Mean Merge
    Min Minimum Mod Mul MulNoNan Neg NextIteration NoOp NotEqual OnesLike Pack Pad
    PartitionedCall Placeholder PlaceholderWithDefault Pow PreventGradient Prod Range Rank
    RealDiv Reciprocal Relu Reshape ReverseV2 Round Rsqrt Select SelectV2 Shape ShapeN Sigmoid
    Sign Sin Size Slice Snapshot Softmax Split Sqrt Square SquaredDifference Squeeze
    StatefulPartitionedCall StatelessIf StatelessWhile StopGradient StridedSlice Sub Sum Switch
    Tanh TensorArrayCloseV3 TensorArrayGatherV3 TensorArrayReadV3 TensorArrayScatterV3
    TensorArraySizeV3 TensorArrayV3 TensorArrayWriteV3 TensorListFromTensor TensorListGetItem
    TensorListLength TensorListPushBack TensorListReserve TensorListResize TensorListSetItem
    TensorListStack Tile ToBool Transpose TruncateDiv TruncateMod Unpack UnsortedSegmentSum
    While ZerosLike
"""
LACKS = """
    control-gated-merge fed-computed-tensor other-error-code polymorphic-function
    switch-in-function target unknown-rank unshaped-items-read
    matrix-for-vector reversed-absent-axis scalar-for-vector vector-for-scalar
    *.axis:computed *.dim:computed *.dimension:computed *.reduction_indices:computed,keep_dims=false
    ReverseV2.axis:size>1 Slice.input:rank=0 Transpose.perm:constant,negative,valid
"""
REFUSAL = re.compile(
    "No conversion rule|[Nn]o translator|not support|[Uu]nsupported|supported only"
    "|doesn't support|cannot be folded to Constant"
)
# OpenVINO has no status codes. These are its checks of a node's operands, and a missing feed.
INVALID = re.compile(
    "While validating|OpValidationFailure|out of bounds|division by zero"
    r"|invalid embedding bag index|Transpose order and the input rank|slice_plan\.cpp"
    "|no feed has the name"
)
PREAMBLE = re.compile(
    r"Exception from \S+|Check '.*' failed at \S+|FrontEnd API failed with \w+:|While validating .*"
    r"|Model wasn't fully converted\.|Failed operations detailed log:|-- \w+ with a message:"
    r"|(?s:\[[\w:]+\] END: node: .*?CALLBACK HAS THROWN:)|Summary:|-- Conversion is failed for.*"
    r"|To facilitate the conversion .*"
)


def run(
    graph: bytes, feeds: dict[str, Array], fetches: list[str], targets: list[str]
) -> list[Array | None]:
    try:
        return driver.run(graph, feeds, fetches, targets)
    except driver.OpenVINOError as error:
        message = cause_first(str(error))
        if REFUSAL.search(message):
            raise UnsupportedError(message) from error
        code = "INVALID_ARGUMENT" if INVALID.search(message) else "UNKNOWN"
        raise StatusError(code, message) from error


def cause_first(message: str) -> str:
    """OpenVINO puts the cause after the places in its source that the error has passed."""
    cause = " ".join(PREAMBLE.sub("", message).split())
    last_line = message.strip().rpartition("\n")[2]  # a check that failed may say no more
    return f"{cause or last_line}\n{message}"


def start() -> Adapter:
    hello = {
        "name": "openvino",
        "version": driver.version(),
        "capabilities": ["execution"],
        "ops": OPS.split(),
        "dtypes": list(driver.ELEMENT_TYPES),
        "lacks": LACKS.split(),
    }
    return Adapter(hello, {"execute": execution(run)})
