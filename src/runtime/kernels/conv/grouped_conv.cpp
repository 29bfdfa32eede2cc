// A PackedConv with several groups, all in one parallel step.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/sharing.h"
#include "runtime/microkernels/grouped.h"

namespace forge::rt {
namespace {

// Its pointers lead to whole pixels, in which each group finds its own channels.
IndirectionBuffer pixel_indirection(const ConvSize& size) {
  return {size.window, size.window.channels, false};
}

// False for groups that are large enough to be GEMMs of their own, which are cut along K.
bool has_small_groups(const ConvSize& size) {
  const Dim k_size = size.window.kernel_size() * size.group_channels;
  return k_size > 0 && k_size <= 2 * kBlockK && size.window.channels <= INT32_MAX;
}

void list_first_channels(const ConvSize& size, Dim width, int32_t* firsts) {
  std::memset(firsts, 0, round_up(size.output_channels, kPanel) * sizeof(int32_t));
  for (Dim first = 0; first < size.window.channels; first += size.group_channels) {
    for (Dim i = 0; i < width; ++i) *firsts++ = static_cast<int32_t>(first);
  }
}

Status grouped(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  if (c.uses_reference() || !has_small_groups(size)) {
    convolve_directly(c, size);
    return Status::ok;
  }

  IndirectionBuffer indirection = pixel_indirection(size);
  indirection.use_scratch(c.scratch<char>());
  indirection.read_from(c.input(0).as<f32>());
  auto* first_channels =
      reinterpret_cast<int32_t*>(c.scratch<char>() + indirection.scratch_bytes(c.threads()));
  const Dim width = size.output_channels / size.groups();
  list_first_channels(size, width, first_channels);

  const auto params = c.params<ConvParams>();
  const FunctionActivator activator(c.cpu(), params.activation);
  const GroupedGemm conv{
      {&indirection, nullptr, indirection.positions(), size.group_channels, c.input(1).as<f32>(),
       output_with_epilogue(c, 2, params.clamp, activator.or_null())},
      width,
      first_channels};
  const Dim k_size = conv.gemm.positions * conv.gemm.kc;
  const auto microkernel = microkernel::grouped_block(c.cpu());
  share_gemm(c, size.window.output_pixels(), {0, size.output_channels}, k_size, kMaxTileRows,
             [&](Range pixels, Range columns, int worker) {
               const Dim step =
                   even_piece(columns.end - columns.begin, kBlockWeights / k_size, kColumnUnit);
               for (Dim first = columns.begin; first < columns.end; first += step) {
                 microkernel(conv, pixels, {first, minimum(first + step, columns.end)}, worker);
               }
             });
  return Status::ok;
}

}  // namespace

// The scratch holds the indirection buffer, and then each column's first channel.
Status grouped_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_packed_shape(c, size));
  const Dim table = dim_product(dim_sum(size.output_channels, kPanel), sizeof(int32_t));
  c.reserve_scratch(maximum(dim_sum(pixel_indirection(size).scratch_bytes(c.threads()), table),
                            conv_indirection(size).scratch_bytes(c.threads())));
  return Status::ok;
}

FORGE_KERNEL(GroupedConv, (f32), grouped, overwrites(3))

}  // namespace forge::rt
