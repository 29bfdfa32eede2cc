#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "import/tflite/format/schema.h"

// The fields of the builtin ops' options that forge reads.
namespace forge::tflite {

template <typename T>
struct Option {
  int table;  // the table's number in the union of all options
  int field;
  int fallback = 0;  // of a number that the file leaves out
};

// The schema ran out of numbers, and began a second union.
constexpr int kSecondUnion = 256;

enum class Padding : int8_t { same, valid };
enum class Activation : int8_t { none, relu, relu_n1_to_1, relu6, tanh, sign_bit };

struct Conv2DOptions {
  static constexpr Option<Padding> kPadding{1, 0};
  static constexpr Option<int32_t> kStrideW{1, 1};
  static constexpr Option<int32_t> kStrideH{1, 2};
  static constexpr Option<Activation> kActivation{1, 3};
  static constexpr Option<int32_t> kDilationW{1, 4, 1};
  static constexpr Option<int32_t> kDilationH{1, 5, 1};
};

struct DepthwiseConv2DOptions {
  static constexpr Option<Padding> kPadding{2, 0};
  static constexpr Option<int32_t> kStrideW{2, 1};
  static constexpr Option<int32_t> kStrideH{2, 2};
  static constexpr Option<Activation> kActivation{2, 4};
  static constexpr Option<int32_t> kDilationW{2, 5, 1};
  static constexpr Option<int32_t> kDilationH{2, 6, 1};
};

struct Pool2DOptions {
  static constexpr Option<Padding> kPadding{5, 0};
  static constexpr Option<int32_t> kStrideW{5, 1};
  static constexpr Option<int32_t> kStrideH{5, 2};
  static constexpr Option<int32_t> kFilterWidth{5, 3};
  static constexpr Option<int32_t> kFilterHeight{5, 4};
  static constexpr Option<Activation> kActivation{5, 5};
};

struct SvdfOptions {
  static constexpr Option<int32_t> kRank{6, 0};
  static constexpr Option<Activation> kActivation{6, 1};
  static constexpr Option<bool> kAsymmetricQuantizeInputs{6, 2};
};

struct RnnOptions {
  static constexpr Option<Activation> kActivation{7, 0};
  static constexpr Option<bool> kAsymmetricQuantizeInputs{7, 1};
};

struct FullyConnectedOptions {
  static constexpr Option<Activation> kActivation{8, 0};
  static constexpr Option<int8_t> kWeightsFormat{8, 1};
  static constexpr Option<bool> kKeepNumDims{8, 2};
  static constexpr Option<bool> kAsymmetricQuantizeInputs{8, 3};
  static constexpr Option<TensorType> kQuantizedBiasType{8, 4};
  static constexpr Option<std::vector<uint8_t>> kQuantSpec{8, 5};
};

struct SoftmaxOptions {
  static constexpr Option<float> kBeta{9, 0};
};

struct ConcatenationOptions {
  static constexpr Option<int32_t> kAxis{10, 0};
  static constexpr Option<Activation> kActivation{10, 1};
};

struct AddOptions {
  static constexpr Option<Activation> kActivation{11, 0};
  static constexpr Option<bool> kPotScaleInt16{11, 1, true};
};

struct L2NormOptions {
  static constexpr Option<Activation> kActivation{12, 0};
};

struct LocalResponseNormalizationOptions {
  static constexpr Option<int32_t> kRadius{13, 0};
  static constexpr Option<float> kBias{13, 1};
  static constexpr Option<float> kAlpha{13, 2};
  static constexpr Option<float> kBeta{13, 3};
};

struct LstmOptions {
  static constexpr Option<Activation> kActivation{14, 0};
  static constexpr Option<float> kCellClip{14, 1};
  static constexpr Option<float> kProjClip{14, 2};
  static constexpr Option<int8_t> kKernelType{14, 3};
  static constexpr Option<bool> kAsymmetricQuantizeInputs{14, 4};
};

struct ResizeBilinearOptions {
  static constexpr Option<bool> kAlignCorners{15, 2};
  static constexpr Option<bool> kHalfPixelCenters{15, 3};
};

struct ReshapeOptions {
  static constexpr Option<std::vector<int32_t>> kNewShape{17, 0};
};

struct SpaceToDepthOptions {
  static constexpr Option<int32_t> kBlockSize{19, 0};
};

struct EmbeddingLookupSparseOptions {
  static constexpr Option<int8_t> kCombiner{20, 0};
};

struct MulOptions {
  static constexpr Option<Activation> kActivation{21, 0};
};

struct GatherOptions {
  static constexpr Option<int32_t> kAxis{23, 0};
  static constexpr Option<int32_t> kBatchDims{23, 1};
};

struct ReducerOptions {
  static constexpr Option<bool> kKeepDims{27, 0};
};

struct SubOptions {
  static constexpr Option<Activation> kActivation{28, 0};
  static constexpr Option<bool> kPotScaleInt16{28, 1, true};
};

struct DivOptions {
  static constexpr Option<Activation> kActivation{29, 0};
};

struct SqueezeOptions {
  static constexpr Option<std::vector<int32_t>> kSqueezeDims{30, 0};
};

struct SequenceRnnOptions {
  static constexpr Option<bool> kTimeMajor{31, 0};
  static constexpr Option<Activation> kActivation{31, 1};
  static constexpr Option<bool> kAsymmetricQuantizeInputs{31, 2};
};

struct StridedSliceOptions {
  static constexpr Option<int32_t> kBeginMask{32, 0};
  static constexpr Option<int32_t> kEndMask{32, 1};
  static constexpr Option<int32_t> kEllipsisMask{32, 2};
  static constexpr Option<int32_t> kNewAxisMask{32, 3};
  static constexpr Option<int32_t> kShrinkAxisMask{32, 4};
  static constexpr Option<bool> kOffset{32, 5};
};

struct TransposeConvOptions {
  static constexpr Option<Padding> kPadding{49, 0};
  static constexpr Option<int32_t> kStrideW{49, 1};
  static constexpr Option<int32_t> kStrideH{49, 2};
  static constexpr Option<Activation> kActivation{49, 3};
  static constexpr Option<TensorType> kQuantizedBiasType{49, 4};
};

struct FakeQuantOptions {
  static constexpr Option<float> kMin{58, 0};
  static constexpr Option<float> kMax{58, 1};
  static constexpr Option<int32_t> kNumBits{58, 2};
  static constexpr Option<bool> kNarrowRange{58, 3};
};

struct PackOptions {
  static constexpr Option<int32_t> kAxis{59, 1};
};

struct OneHotOptions {
  static constexpr Option<int32_t> kAxis{61, 0};
};

struct UnpackOptions {
  static constexpr Option<int32_t> kAxis{64, 1};
};

struct BidirectionalSequenceLstmOptions {
  static constexpr Option<Activation> kActivation{69, 0};
  static constexpr Option<float> kCellClip{69, 1};
  static constexpr Option<float> kProjClip{69, 2};
  static constexpr Option<bool> kMergeOutputs{69, 3};
  static constexpr Option<bool> kTimeMajor{69, 4, true};
  static constexpr Option<bool> kAsymmetricQuantizeInputs{69, 5};
};

struct BidirectionalSequenceRnnOptions {
  static constexpr Option<bool> kTimeMajor{70, 0};
  static constexpr Option<Activation> kActivation{70, 1};
  static constexpr Option<bool> kMergeOutputs{70, 2};
  static constexpr Option<bool> kAsymmetricQuantizeInputs{70, 3};
};

struct UnidirectionalSequenceLstmOptions {
  static constexpr Option<Activation> kActivation{71, 0};
  static constexpr Option<float> kCellClip{71, 1};
  static constexpr Option<float> kProjClip{71, 2};
  static constexpr Option<bool> kTimeMajor{71, 3};
  static constexpr Option<bool> kAsymmetricQuantizeInputs{71, 4};
  static constexpr Option<bool> kDiagonalRecurrentTensors{71, 5};
};

struct ResizeNearestNeighborOptions {
  static constexpr Option<bool> kAlignCorners{74, 0};
  static constexpr Option<bool> kHalfPixelCenters{74, 1};
};

struct LeakyReluOptions {
  static constexpr Option<float> kAlpha{75, 0};
};

struct MirrorPadOptions {
  static constexpr Option<int8_t> kMode{77, 0};
};

struct ReverseSequenceOptions {
  static constexpr Option<int32_t> kSeqDim{87, 0};
  static constexpr Option<int32_t> kBatchDim{87, 1};
};

struct IfOptions {
  static constexpr Option<int32_t> kThenSubgraphIndex{92, 0};
  static constexpr Option<int32_t> kElseSubgraphIndex{92, 1};
};

struct WhileOptions {
  static constexpr Option<int32_t> kCondSubgraphIndex{93, 0};
  static constexpr Option<int32_t> kBodySubgraphIndex{93, 1};
};

struct DepthToSpaceOptions {
  static constexpr Option<int32_t> kBlockSize{94, 0};
};

struct BatchMatMulOptions {
  static constexpr Option<bool> kAdjX{101, 0};
  static constexpr Option<bool> kAdjY{101, 1};
  static constexpr Option<bool> kAsymmetricQuantizeInputs{101, 2};
};

struct CumsumOptions {
  static constexpr Option<bool> kExclusive{102, 0};
  static constexpr Option<bool> kReverse{102, 1};
};

struct CallOnceOptions {
  static constexpr Option<int32_t> kInitSubgraphIndex{103, 0};
};

struct Conv3DOptions {
  static constexpr Option<Padding> kPadding{106, 0};
  static constexpr Option<int32_t> kStrideD{106, 1};
  static constexpr Option<int32_t> kStrideW{106, 2};
  static constexpr Option<int32_t> kStrideH{106, 3};
  static constexpr Option<Activation> kActivation{106, 4};
  static constexpr Option<int32_t> kDilationD{106, 5, 1};
  static constexpr Option<int32_t> kDilationW{106, 6, 1};
  static constexpr Option<int32_t> kDilationH{106, 7, 1};
};

struct HashtableOptions {
  static constexpr Option<int32_t> kTableId{107, 0};
};

struct VarHandleOptions {
  static constexpr Option<std::string> kContainer{111, 0};
  static constexpr Option<std::string> kSharedName{111, 1};
};

struct RandomOptions {
  static constexpr Option<int64_t> kSeed{114, 0};
  static constexpr Option<int64_t> kSeed2{114, 1};
};

struct BucketizeOptions {
  static constexpr Option<std::vector<float>> kBoundaries{115, 0};
};

struct GeluOptions {
  static constexpr Option<bool> kApproximate{116, 0};
};

struct StablehloScatterOptions {
  static constexpr Option<std::vector<int64_t>> kUpdateWindowDims{kSecondUnion + 7, 1};
  static constexpr Option<std::vector<int64_t>> kInsertedWindowDims{kSecondUnion + 7, 2};
  static constexpr Option<std::vector<int64_t>> kScatterDimsToOperandDims{kSecondUnion + 7, 3};
  static constexpr Option<int64_t> kIndexVectorDim{kSecondUnion + 7, 4};
  static constexpr Option<int32_t> kUpdateComputationSubgraphIndex{kSecondUnion + 7, 6};
};

struct StablehloPadOptions {
  static constexpr Option<std::vector<int64_t>> kEdgePaddingLow{kSecondUnion + 10, 0};
  static constexpr Option<std::vector<int64_t>> kEdgePaddingHigh{kSecondUnion + 10, 1};
  static constexpr Option<std::vector<int64_t>> kInteriorPadding{kSecondUnion + 10, 2};
};

struct StablehloReduceWindowOptions {
  static constexpr Option<std::vector<int64_t>> kWindowDimensions{kSecondUnion + 13, 0};
  static constexpr Option<std::vector<int64_t>> kWindowStrides{kSecondUnion + 13, 1};
  static constexpr Option<std::vector<int64_t>> kBaseDilations{kSecondUnion + 13, 2};
  static constexpr Option<std::vector<int64_t>> kWindowDilations{kSecondUnion + 13, 3};
  static constexpr Option<std::vector<int64_t>> kPadding{kSecondUnion + 13, 4};
  static constexpr Option<int32_t> kBodySubgraphIndex{kSecondUnion + 13, 5};
};

struct StablehloGatherOptions {
  static constexpr Option<std::vector<int64_t>> kOffsetDims{kSecondUnion + 16, 0};
  static constexpr Option<std::vector<int64_t>> kCollapsedSliceDims{kSecondUnion + 16, 1};
  static constexpr Option<std::vector<int64_t>> kStartIndexMap{kSecondUnion + 16, 2};
  static constexpr Option<int64_t> kIndexVectorDim{kSecondUnion + 16, 3};
  static constexpr Option<std::vector<int64_t>> kSliceSizes{kSecondUnion + 16, 4};
};

struct ReduceWindowOptions {
  static constexpr Option<int32_t> kReduceFunction{kSecondUnion + 20, 0};
};

struct StablehloCompositeOptions {
  static constexpr Option<std::string> kName{kSecondUnion + 21, 0};
  static constexpr Option<int32_t> kDecompositionSubgraphIndex{kSecondUnion + 21, 1};
};

struct StablehloCaseOptions {
  static constexpr Option<std::vector<int32_t>> kBranchSubgraphIndices{kSecondUnion + 23, 0};
};

struct StablehloRngBitGeneratorOptions {
  static constexpr Option<int8_t> kAlgorithm{kSecondUnion + 19, 0};
};

}  // namespace forge::tflite
