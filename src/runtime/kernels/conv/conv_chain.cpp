// Several convolutions, run a band of rows at a time. Each link keeps only the rows that the next
// one's window still needs, so the images between them never leave the cache.
//
// The first link is any convolution without groups. The others are pointwise, or they slide.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/conv/sliding_window.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

// One thread's rows, which share the second-level cache with the weights.
constexpr Dim kCachedFloats = 80 * 1024;

struct Link {
  ConvSize size;
  bool slides;
  const float* panels;
  FunctionActivator activator;
  Output output;  // with no data, but for the last link
  Dim capacity;   // rows of its output that a thread holds
  Dim buffer;     // where they lie among the thread's floats

  const Window::Axis& down() const { return size.window.axes[1]; }
  Dim width() const { return size.window.axes[2].output; }
  Dim row_floats() const { return dim_product(width(), size.output_channels); }
  Dim buffer_floats() const {
    return dim_sum(dim_product(capacity, row_floats()), kPanel - 1) / kPanel * kPanel;
  }

  // The rows of the input that these rows of the output need.
  Range window_rows(Range rows) const {
    const Window::Axis& axis = down();
    const Dim begin = maximum<Dim>(rows.begin * axis.stride - axis.before, 0);
    const Dim last = (rows.end - 1) * axis.stride - axis.before + (axis.size - 1) * axis.dilation;
    return {begin, maximum(minimum(last + 1, axis.input), begin)};
  }
};

// What a thread holds of a link's output.
struct Held {
  float* buffer;
  ImageRows rows;
  Dim end;
};

// At the start of a thread's scratch memory. One that goes on to the next band keeps its rows.
struct alignas(64) Progress {
  Dim next_band;
  Held held[kMaxChainLength];
};

class Chain {
 public:
  Status resolve(Context& c);
  Shape output_shape() const {
    return last().size.window.output_shape(last().size.output_channels);
  }
  // Gives the bytes of scratch memory that each thread needs.
  Dim choose_bands(int threads);
  void run(Context& c);

 private:
  const Link& last() const { return links_[length_ - 1]; }
  Dim fit_buffers(Dim band_rows, bool keeps_rows);
  void run_band(Dim band, char* scratch) const;
  void compute(int index, Dim image, Range rows, const Output& output, char* scratch) const;
  void provide(int index, Dim image, Range rows, char* scratch) const;

  Link links_[kMaxChainLength];
  int length_ = 0;
  CpuFeatures cpu_ = CpuFeatures::none;
  const float* input_ = nullptr;
  Dim bands_ = 0;            // of one image
  bool keeps_rows_ = false;  // from one band to the next
  Dim indirection_bytes_ = 0;
};

Status Chain::resolve(Context& c) {
  const auto params = c.params<ChainParams>();
  length_ = params.length;
  if (length_ < 1 || length_ > kMaxChainLength || (c.input_count() - 1) / 2 != length_) {
    return c.malformed();
  }
  cpu_ = c.cpu();
  Shape shape = c.input(0).shape;
  for (int i = 0; i < length_; ++i) {
    const ConvParams& conv = params.links[i];
    Link& link = links_[i];
    ConvSize& size = link.size;
    FORGE_TRY(resolve_packed(c, conv, shape, size));
    FORGE_TRY(require_packed(c, dim_product(size.window.kernel_size(), size.group_channels),
                             size.output_channels, 1 + 2 * i));
    link.slides = conv.depthwise != 0;
    shape = size.window.output_shape(size.output_channels);
    if (!shape.is_known()) continue;
    const bool fits = link.slides
                          ? slides(size.window) && size.window.channels == size.output_channels
                          : size.groups() == 1 && (i == 0 || is_pointwise(size));
    if (!fits || size.window.rank != 2) return c.malformed();
    link.panels = c.input(1 + 2 * i).as<f32>();
    link.activator = {cpu_, conv.activation};
    link.output = clamped_output(nullptr, size.output_channels, conv.clamp);
    link.output.bias = c.input(2 + 2 * i).as<f32>();
    link.output.activator = link.activator.or_null();
  }
  return Status::ok;
}

// Gives the floats that the buffers then take. The links that keep no rows for the next band take
// turns with two buffers.
Dim Chain::fit_buffers(Dim band_rows, bool keeps_rows) {
  const auto has_own = [&](int i) { return keeps_rows && links_[i + 1].slides; };
  Dim shared[2] = {};
  Dim rows = band_rows;
  for (int i = length_ - 2; i >= 0; --i) {
    const Window::Axis& axis = links_[i + 1].down();
    const Dim reach = (axis.size - 1) * axis.dilation;
    rows = maximum<Dim>(minimum((rows - 1) * axis.stride + reach + 1, axis.input), 1);
    links_[i].capacity = rows;
    if (!has_own(i)) shared[i % 2] = maximum(shared[i % 2], links_[i].buffer_floats());
  }
  Dim floats = dim_sum(shared[0], shared[1]);
  for (int i = 0; i < length_ - 1; ++i) {
    links_[i].buffer = has_own(i) ? floats : i % 2 * shared[0];
    if (has_own(i)) floats = dim_sum(floats, links_[i].buffer_floats());
  }
  return floats;
}

Dim Chain::choose_bands(int threads) {
  const Dim height = last().down().output;
  const Dim sharers = last().size.window.batch % threads == 0 ? 1 : minimum<Dim>(threads, height);
  bands_ = sharers;
  Dim rows = divide_up(height, bands_);
  keeps_rows_ = fit_buffers(rows, false) > kCachedFloats;
  if (keeps_rows_) {
    while (rows > 1 && fit_buffers(rows, true) > kCachedFloats) rows = rows / 2 + rows / 4;
    bands_ = minimum(round_up(divide_up(height, rows), sharers), height);
  }
  indirection_bytes_ = conv_indirection(links_[0].size).scratch_bytes(1);
  const Dim floats = fit_buffers(divide_up(height, bands_), keeps_rows_);
  return dim_sum(dim_sum(sizeof(Progress), indirection_bytes_), dim_product(floats, sizeof(float)));
}

// Makes a link's buffer hold these rows, which come no earlier than those last asked for.
void Chain::provide(int index, Dim image, Range rows, char* scratch) const {
  const Link& link = links_[index];
  Held& held = reinterpret_cast<Progress*>(scratch)->held[index];
  if (rows.begin >= held.end) held.rows.origin = held.end = rows.begin;
  if (rows.end <= held.end) return;
  if (index > 0) provide(index - 1, image, link.window_rows({held.end, rows.end}), scratch);
  while (held.end < rows.end) {
    const Dim end = minimum(rows.end, held.rows.wrap_after(held.end));
    Output output = link.output;
    output.data = held.buffer + held.rows.slot(held.end) * link.row_floats();
    compute(index, image, {held.end, end}, output, scratch);
    held.end = end;
  }
}

// The rows that a pointwise link reads never wrap, as it keeps none from one band to the next.
void Chain::compute(int index, Dim image, Range rows, const Output& output, char* scratch) const {
  const Link& link = links_[index];
  const Window& window = link.size.window;
  const Dim input_row = window.axes[2].input * window.channels;
  const ImageRows input =
      index > 0 ? reinterpret_cast<Progress*>(scratch)->held[index - 1].rows
                : ImageRows{input_ + image * link.down().input * input_row, input_row};
  const Range columns{0, link.size.output_channels};
  if (link.slides) return slide_rows(cpu_, window, input, link.panels, output, rows, columns);

  const Range pixels{0, (rows.end - rows.begin) * link.width()};
  if (is_pointwise(link.size)) {
    const Gemm gemm{nullptr, input.at(rows.begin), 1, link.size.group_channels, link.panels,
                    output};
    return blocked_gemm(cpu_, gemm, pixels, columns, 0);
  }
  IndirectionBuffer indirection = conv_indirection(link.size);
  indirection.use_scratch(scratch + sizeof(Progress));
  indirection.read_from(input_, (image * link.down().output + rows.begin) * link.width());
  const Gemm gemm{&indirection,     nullptr,     indirection.positions(),
                  indirection.kc(), link.panels, output};
  blocked_gemm(cpu_, gemm, pixels, columns, 0);
}

void Chain::run_band(Dim band, char* scratch) const {
  Progress& progress = *reinterpret_cast<Progress*>(scratch);
  const Dim image = band / bands_;
  const Dim index = band % bands_;
  if (!keeps_rows_ || band != progress.next_band || index == 0) {
    auto* floats = reinterpret_cast<float*>(scratch + sizeof(Progress) + indirection_bytes_);
    for (int i = 0; i < length_ - 1; ++i) {
      float* buffer = floats + links_[i].buffer;
      progress.held[i] = {buffer, {buffer, links_[i].row_floats(), links_[i].capacity, 0}, 0};
    }
  }
  progress.next_band = band + 1;

  const Dim height = last().down().output;
  const Range rows{run_start(height, bands_, index), run_start(height, bands_, index + 1)};
  if (length_ > 1) provide(length_ - 2, image, last().window_rows(rows), scratch);
  const Dim first_pixel = (image * height + rows.begin) * last().width();
  compute(length_ - 1, image, rows, output_from(last().output, first_pixel), scratch);
}

void Chain::run(Context& c) {
  const Dim thread_bytes = choose_bands(c.threads());
  input_ = c.input(0).as<f32>();
  Output& output = links_[length_ - 1].output;
  output.data = c.output(0).as<f32>();
  if (c.input_count() % 2 == 0) output.addend = c.input(c.input_count() - 1).as<f32>();

  Dim cost = 0;
  for (int i = 0; i < length_; ++i) {
    const Link& link = links_[i];
    const Dim outputs = dim_product(link.row_floats(), divide_up(link.down().output, bands_));
    cost = dim_sum(cost,
                   dim_product(outputs, link.size.window.kernel_size() * link.size.group_channels));
  }
  char* scratch = c.scratch<char>();
  for (int i = 0; i < c.threads(); ++i) {
    reinterpret_cast<Progress*>(scratch + i * thread_bytes)->next_band = 0;
  }
  c.parallel_for(last().size.window.batch * bands_, cost, [&](Dim begin, Dim end, int worker) {
    for (Dim band = begin; band < end; ++band) run_band(band, scratch + worker * thread_bytes);
  });
}

// The reference is the same convolutions as separate steps.
Status chain(Context& c) {
  Chain chain;
  FORGE_TRY(chain.resolve(c));
  chain.run(c);
  return Status::ok;
}

}  // namespace

Status conv_chain_shape(Context& c) {
  Chain chain;
  FORGE_TRY(chain.resolve(c));
  const Shape shape = c.output(0).shape = chain.output_shape();
  if (c.input_count() % 2 == 0) {
    FORGE_TRY(require_shape(c, c.input(c.input_count() - 1), shape, "the residual"));
  }
  if (c.input(0).shape.is_known() && shape.count() > 0 && shape.count() < kMaxDim) {
    c.reserve_scratch(dim_product(chain.choose_bands(c.threads()), c.threads()));
  }
  return Status::ok;
}

// Having no reference loops, it must not be folded.
FORGE_KERNEL(ConvChain, (f32), chain, kUsesLibm)

}  // namespace forge::rt
