// What TensorFlow.js takes. It openly refuses all that is left out.
export const declared = {
  dtypes: ['bool', 'int32', 'float32', 'string'],
  ops: `Abs Add AddN AddV2 All Any ArgMax ArgMin BatchMatMul BatchMatMulV2 BiasAdd BroadcastArgs BroadcastTo Cast Ceil
    ConcatV2 Const Cos Div DivNoNan EmptyTensorList Enter Equal Exit Exp ExpandDims Fill Floor FloorDiv FloorMod
    GatherV2 Greater GreaterEqual Identity IdentityN If IsFinite IsInf IsNan Less LessEqual Log Log1p LogicalAnd
    LogicalNot LogicalOr LoopCond MatMul Max Maximum Mean Merge Min Minimum Mod Mul Neg NextIteration NoOp
    NotEqual OnesLike Pack Pad Placeholder PlaceholderWithDefault Pow Prod Range Rank RealDiv Reciprocal Relu
    Reshape ReverseV2 Round Rsqrt Select SelectV2 Shape ShapeN Sigmoid Sign Sin Size Slice Snapshot Softmax
    Split Sqrt Square SquaredDifference Squeeze StatelessIf StatelessWhile StopGradient StridedSlice Sub Sum
    Switch Tanh TensorArrayCloseV3 TensorArrayGatherV3 TensorArrayReadV3 TensorArrayScatterV3 TensorArraySizeV3
    TensorArrayV3 TensorArrayWriteV3 TensorListFromTensor TensorListGather TensorListGetItem TensorListLength
    TensorListPopBack TensorListPushBack TensorListReserve TensorListResize TensorListScatter
    TensorListScatterV2 TensorListSetItem TensorListStack Tile Transpose Unpack While ZerosLike`.split(/\s+/),
  lacks: [
    'other-error-code', // its errors have no code
    'reversed-absent-axis',
    'Pad.input:rank=0',
    'Slice.input:rank=0',
    'Transpose.perm:negative,valid',
    ...'Add BroadcastTo GatherV2 Pad ReverseV2 Select SelectV2 Split Transpose ZerosLike'.split(' ').map((op) => `${op}:string`),
  ],
};
