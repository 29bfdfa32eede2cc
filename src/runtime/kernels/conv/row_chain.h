#pragma once

#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/conv/conv.h"
#include "runtime/kernels/conv/image_rows.h"
#include "runtime/microkernels/panels.h"
#include "runtime/pieces.h"

// Several convolutions, run a band of rows at a time. Each link keeps only the rows that the next
// one's window still needs, so the images between them never leave the cache.
//
// The first link is any convolution without groups. The others are pointwise, or depthwise.
namespace forge::rt {

struct ChainLink {
  ConvSize size;
  bool is_depthwise;
  Dim capacity;  // rows of its output that a thread holds
  Dim buffer;    // where they lie among the thread's elements

  const Window::Axis& down() const { return size.window.axes[1]; }
  Dim width() const { return size.window.axes[2].output; }
  Dim row_elements() const { return dim_product(width(), size.output_channels); }
  Dim buffer_elements() const {
    return dim_sum(dim_product(capacity, row_elements()), kPanel - 1) / kPanel * kPanel;
  }

  // The rows of the input that these rows of the output need.
  Range window_rows(Range rows) const {
    const Window::Axis& axis = down();
    const Dim begin = maximum<Dim>(rows.begin * axis.stride - axis.before, 0);
    const Dim last = (rows.end - 1) * axis.stride - axis.before + (axis.size - 1) * axis.dilation;
    return {begin, maximum(minimum(last + 1, axis.input), begin)};
  }

  // Where a row starts, among the pixels of the whole output.
  Dim first_pixel(Dim image, Dim row) const { return (image * down().output + row) * width(); }
};

// A Link is a ChainLink with:
//
//   Element                  the type of the images
//   kCachedElements          a limit on one thread's rows
//   scratch_bytes()          what it needs to compute `capacity` rows, a multiple of 64
//   compute(input, image, rows, to, scratch)
//                            `to` is null for the last link, which knows the output. The rows of a
//                            pointwise link's input never wrap.
template <typename Link>
class RowChain {
 public:
  using Element = typename Link::Element;

  Link links[kMaxChainLength];
  int length = 0;

  Link& last() { return links[length - 1]; }

  // As a shape rule. `residual` is that input, or null. `pins` goes with run_pinned().
  Status set_shape(Context& c, const Tensor* residual, bool pins = false) {
    const Shape shape = last().size.window.output_shape(last().size.output_channels);
    c.output(0).shape = shape;
    if (residual != nullptr) FORGE_TRY(require_shape(c, *residual, shape, "the residual"));
    if (c.input(0).shape.is_known() && shape.count() > 0 && shape.count() < kMaxDim) {
      const Dim thread_bytes = choose_bands(c.threads());
      if (!pins || !is_worth_pinning(c, thread_bytes)) {
        c.reserve_scratch(dim_product(thread_bytes, c.threads()));
      }
    }
    return Status::ok;
  }

  void run(Context& c) { run_in(c, c.scratch<char>(), choose_bands(c.threads())); }

  // In the arena, a thread's rows lie where another thread worked in the step before, and each line
  // must first come from that core's cache. So this asks the pool for one size, whatever the chain,
  // which gives each thread the same memory every time.
  Status run_pinned(Context& c) {
    Dim thread_bytes = choose_bands(c.threads());
    char* scratch = c.scratch<char>();
    if (is_worth_pinning(c, thread_bytes)) {
      thread_bytes = kPinnedBytes;
      FORGE_TRY(c.temporary(thread_bytes * c.threads(), scratch));
    }
    run_in(c, scratch, thread_bytes);
    return Status::ok;
  }

 private:
  // The rows, and room for a link's own scratch memory.
  static constexpr Dim kPinnedBytes = Link::kCachedElements * sizeof(Element) + 64 * 1024;

  static bool is_worth_pinning(const Context& c, Dim thread_bytes) {
    return c.threads() > 1 && thread_bytes > kPinnedBytes / 8 && thread_bytes <= kPinnedBytes;
  }

  void run_in(Context& c, char* scratch, Dim thread_bytes) {
    input_ = c.input(0).as<Element>();
    Dim cost = 0;
    for (int i = 0; i < length; ++i) {
      const Link& link = links[i];
      const Dim outputs = dim_product(link.row_elements(), divide_up(link.down().output, bands_));
      const Dim macs = link.size.window.kernel_size() * link.size.group_channels;
      cost = dim_sum(cost, dim_product(outputs, macs));
    }
    for (int i = 0; i < c.threads(); ++i) progress_in(scratch + i * thread_bytes).next_band = 0;
    c.parallel_for(last().size.window.batch * bands_, cost, [&](Dim begin, Dim end, int worker) {
      for (Dim band = begin; band < end; ++band) run_band(band, scratch + worker * thread_bytes);
    });
  }

  // What a thread holds of a link's output.
  struct Held {
    Element* buffer;
    ImageRows<Element> rows;
    Dim end;
  };

  // At the start of a thread's scratch memory. One that goes on to the next band keeps its rows.
  struct alignas(64) Progress {
    Dim next_band;
    Held held[kMaxChainLength];
  };

  static Progress& progress_in(char* scratch) { return *reinterpret_cast<Progress*>(scratch); }

  // Gives the elements that the buffers then take. The links that keep no rows for the next band
  // take turns with two buffers.
  Dim fit_buffers(Dim band_rows, bool keeps_rows) {
    const auto has_own = [&](int i) { return keeps_rows && links[i + 1].is_depthwise; };
    Dim shared[2] = {};
    Dim rows = last().capacity = band_rows;
    for (int i = length - 2; i >= 0; --i) {
      const Window::Axis& axis = links[i + 1].down();
      const Dim reach = (axis.size - 1) * axis.dilation;
      rows = maximum<Dim>(minimum((rows - 1) * axis.stride + reach + 1, axis.input), 1);
      links[i].capacity = rows;
      if (!has_own(i)) shared[i % 2] = maximum(shared[i % 2], links[i].buffer_elements());
    }
    Dim elements = dim_sum(shared[0], shared[1]);
    for (int i = 0; i < length - 1; ++i) {
      links[i].buffer = has_own(i) ? elements : i % 2 * shared[0];
      if (has_own(i)) elements = dim_sum(elements, links[i].buffer_elements());
    }
    return elements;
  }

  // Gives the bytes of scratch memory that each thread needs.
  Dim choose_bands(int threads) {
    const Dim height = last().down().output;
    const Dim sharers = last().size.window.batch % threads == 0 ? 1 : minimum<Dim>(threads, height);
    bands_ = sharers;
    Dim rows = divide_up(height, bands_);
    keeps_rows_ = fit_buffers(rows, false) > Link::kCachedElements;
    if (keeps_rows_) {
      while (rows > 1 && fit_buffers(rows, true) > Link::kCachedElements)
        rows = rows / 2 + rows / 4;
      bands_ = minimum(round_up(divide_up(height, rows), sharers), height);
    }
    const Dim elements = fit_buffers(divide_up(height, bands_), keeps_rows_);
    link_bytes_ = 0;
    for (int i = 0; i < length; ++i) link_bytes_ = maximum(link_bytes_, links[i].scratch_bytes());
    return dim_sum(dim_sum(sizeof(Progress), link_bytes_),
                   whole_cache_lines(dim_product(elements, sizeof(Element))));
  }

  // Makes a link's buffer hold these rows, which come no earlier than those last asked for.
  void provide(int index, Dim image, Range rows, char* scratch) const {
    const Link& link = links[index];
    Held& held = progress_in(scratch).held[index];
    if (rows.begin >= held.end) held.rows.origin = held.end = rows.begin;
    if (rows.end <= held.end) return;
    if (index > 0) provide(index - 1, image, link.window_rows({held.end, rows.end}), scratch);
    while (held.end < rows.end) {
      const Dim end = minimum(rows.end, held.rows.wrap_after(held.end));
      Element* to = held.buffer + held.rows.slot(held.end) * link.row_elements();
      compute(index, image, {held.end, end}, to, scratch);
      held.end = end;
    }
  }

  void compute(int index, Dim image, Range rows, Element* to, char* scratch) const {
    const Link& link = links[index];
    const Dim input_row = link.size.window.axes[2].input * link.size.window.channels;
    const ImageRows<Element> input =
        index > 0 ? progress_in(scratch).held[index - 1].rows
                  : ImageRows<Element>{input_ + image * link.down().input * input_row, input_row};
    link.compute(input, image, rows, to, scratch + sizeof(Progress));
  }

  void run_band(Dim band, char* scratch) const {
    Progress& progress = progress_in(scratch);
    const Dim image = band / bands_;
    const Dim index = band % bands_;
    if (!keeps_rows_ || band != progress.next_band || index == 0) {
      auto* elements = reinterpret_cast<Element*>(scratch + sizeof(Progress) + link_bytes_);
      for (int i = 0; i < length - 1; ++i) {
        Element* buffer = elements + links[i].buffer;
        progress.held[i] = {buffer, {buffer, links[i].row_elements(), links[i].capacity, 0}, 0};
      }
    }
    progress.next_band = band + 1;

    const Link& link = links[length - 1];
    const Dim height = link.down().output;
    const Range rows{run_start(height, bands_, index), run_start(height, bands_, index + 1)};
    if (length > 1) provide(length - 2, image, link.window_rows(rows), scratch);
    compute(length - 1, image, rows, nullptr, scratch);
  }

  const Element* input_ = nullptr;
  Dim bands_ = 0;            // of one image
  bool keeps_rows_ = false;  // from one band to the next
  Dim link_bytes_ = 0;
};

}  // namespace forge::rt
