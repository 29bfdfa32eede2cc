// Integer convolutions with a filter as the Graph holds it: the reference, and all of int16.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/conv/conv.h"
#include "runtime/kernels/integer/reference_epilogue.h"

namespace forge::rt {
namespace {

Status resolve_qconv(Context& c, const Shape& input, ConvSize& size) {
  ConvParams params{};
  params.window = c.params<QConvParams>().window;
  return resolve_conv(c, params, input, size);
}

// Sets a row of accumulators for each worker aside.
Status set_qconv_shape(Context& c, ConvSize& size) {
  FORGE_TRY(resolve_qconv(c, c.input(0).shape, size));
  c.output(0).shape = size.window.output_shape(size.output_channels);
  c.reserve_scratch(dim_product(size.output_channels, c.threads() * sizeof(int64_t)));
  return Status::ok;
}

// Calls finish(pixel, accumulators) for each output pixel.
template <typename T, typename ZeroPoint, typename Finish>
void accumulate_pixels(Context& c, const ConvSize& size, const ZeroPoint& zero_point_of_image,
                       const Finish& finish) {
  const Window& window = size.window;
  const int32_t filter_zero = c.params<QConvParams>().gemm.filter_zero_point;
  const Dim columns = size.output_channels;
  const Dim group_columns = columns / size.groups();
  const Dim image_pixels = window.output_pixels() / window.batch;
  const Dim cost = dim_product(window.kernel_size() * size.group_channels, columns);
  c.parallel_for(window.output_pixels(), cost, [&](Dim begin, Dim end, int worker) {
    int64_t* sums = c.scratch<int64_t>() + worker * columns;
    for (Dim pixel = begin; pixel < end; ++pixel) {
      const int32_t zero = zero_point_of_image(pixel / image_pixels);
      for (Dim n = 0; n < columns; ++n) sums[n] = 0;
      for_each_kernel_position(window, pixel, [&](Dim position, Dim source) {
        const T* x = c.input(0).as<T>() + source * window.channels;
        const i8* weights = c.input(1).as<i8>() + position * size.group_channels * columns;
        for (Dim first = 0; first < columns; first += group_columns) {
          for (Dim k = 0; k < size.group_channels; ++k, ++x) {
            const T value = *x;
            const i8* row = weights + k * columns;
            for (Dim n = first, last = first + group_columns; n < last; ++n) {
              sums[n] += centered_product(value, zero, row[n], filter_zero);
            }
          }
        }
      });
      finish(pixel, sums);
    }
  });
}

template <typename T>
Status qconv(Context& c) {
  const QGemmParams params = c.params<QConvParams>().gemm;
  ConvSize size;
  FORGE_TRY(resolve_qconv(c, c.input(0).shape, size));
  ReferenceEpilogue epilogue;
  FORGE_TRY(epilogue.prepare(c, params.output, size.output_channels));
  accumulate_pixels<T>(
      c, size, [&](Dim) { return params.input_zero_point; },
      [&](Dim pixel, const int64_t* sums) {
        epilogue.finish(sums, c.output(0).as<T>() + pixel * size.output_channels);
      });
  return Status::ok;
}

Status conv_integer(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_qconv(c, c.input(0).shape, size));
  accumulate_pixels<i8>(
      c, size, [&](Dim image) { return zero_point_of(c.input(2), image); },
      [&](Dim pixel, const int64_t* sums) {
        i32* out = c.output(0).as<i32>() + pixel * size.output_channels;
        for (Dim n = 0; n < size.output_channels; ++n) out[n] = wrap_to_int32(sums[n]);
      });
  return Status::ok;
}

// The sizes are those of the forward convolution, whose input is this one's output.
Status resolve_qconv_transpose(Context& c, Shape& shape, ConvSize& size) {
  FORGE_TRY(c.read_shape(c.input(4), shape));
  FORGE_TRY(resolve_qconv(c, shape, size));
  FORGE_TRY(require_channels(c, shape.back(), size.group_channels));
  return require_shape(c, c.input(0), size.window.output_shape(size.output_channels),
                       "for these sizes, the input");
}

template <typename T>
Status qconv_transpose(Context& c) {
  const QGemmParams params = c.params<QConvParams>().gemm;
  Shape shape;
  ConvSize size;
  FORGE_TRY(resolve_qconv_transpose(c, shape, size));
  const Dim channels = shape.back();
  const Dim depth = size.output_channels;
  ReferenceEpilogue epilogue;
  FORGE_TRY(epilogue.prepare(c, params.output, channels));
  int64_t* sums = nullptr;
  FORGE_TRY(c.temporary(shape.count(), sums));
  std::memset(sums, 0, shape.count() * sizeof(int64_t));
  for (Dim pixel = 0; pixel < size.window.output_pixels() && depth > 0; ++pixel) {
    const T* x = c.input(0).as<T>() + pixel * depth;
    for_each_kernel_position(size.window, pixel, [&](Dim position, Dim target) {
      for (Dim n = 0; n < channels; ++n) {
        const i8* row = c.input(1).as<i8>() + (position * channels + n) * depth;
        int64_t sum = 0;
        for (Dim k = 0; k < depth; ++k) {
          sum += centered_product(x[k], params.input_zero_point, row[k], params.filter_zero_point);
        }
        sums[target * channels + n] += sum;
      }
    });
  }
  for (Dim at = 0; at < shape.count(); at += channels) {
    epilogue.finish(sums + at, c.output(0).as<T>() + at);
  }
  return Status::ok;
}

}  // namespace

Status qconv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_qconv_shape(c, size));
  return check_bias_and_scales(c, size.output_channels);
}

Status conv_integer_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_qconv_shape(c, size));
  return check_zero_points(c, c.input(2), size.window.batch);
}

Status qconv_transpose_shape(Context& c) {
  Shape& shape = c.output(0).shape;
  ConvSize size;
  FORGE_TRY(resolve_qconv_transpose(c, shape, size));
  shape[0] = better_known(c.input(0).shape[0], shape[0]);
  shape[shape.rank - 1] = size.group_channels;
  return check_bias_and_scales(c, size.group_channels);
}

FORGE_KERNEL(QConv, (i8, i16), qconv<T>)
FORGE_KERNEL(QConvTranspose, (i8, i16), qconv_transpose<T>)
FORGE_KERNEL(ConvInteger, (i8), conv_integer)

}  // namespace forge::rt
