#include "runtime/microkernels/numeric/product.h"

#include "runtime/microkernels/numeric/vector.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr int kTileRows = kRegisters == 32 || kLanes == 8 ? 6 : 4;
constexpr int kTileVectors = kRegisters == 32 ? 4 : 2;
// A strip of b is copied to the stack, and stays in the first-level cache while the tiles go down
// a block of a's rows, which stays in the second.
constexpr Dim kStripBytes = 16 * 1024;
constexpr Dim kMaxStripDepth = 256;
constexpr Dim kBlockBytes = 192 * 1024;
// With no more rows or columns than this, copying a strip would take longer than multiplying it.
constexpr Dim kMaxThinSize = 3;

template <typename T>
FORGE_INLINE T signed_for(Into into, T x) {
  return into == Into::subtract ? T{0} - x : x;
}

// Fills the strip's rows up to `width` with zeros.
template <typename T>
void copy_strip(Strided<T> b, Dim depth, Dim columns, Dim width, T* strip) {
  using V = Vector<T>;
  if (b.column_step == 1) {
    for (Dim k = 0; k < depth; ++k) {
      for (Dim n = 0; n < width; n += V::kLanes) {
        (n < columns ? V::load(b.data + k * b.row_step + n, columns - n) : V(0))
            .store(strip + k * width + n);
      }
    }
    return;
  }
  for (Dim i = 0; columns < width && i < depth * width; i += V::kLanes) V(0).store(strip + i);
  for (Dim n = 0; n < columns; ++n) {
    const T* from = b.data + n * b.column_step;
    for (Dim k = 0; k < depth; ++k) strip[k * width + n] = from[k * b.row_step];
  }
}

template <typename T>
FORGE_INLINE void put(Vector<T> sum, Into into, T* out, Dim count) {
  if (into != Into::replace) {
    sum = madd(sum, signed_for(into, T{1}), Vector<T>::load(out, count));
  }
  sum.store(out, count);
}

template <typename T>
FORGE_NO_INLINE void put_edge(const T* sums, Dim width, const Product<T>& tile) {
  for (Dim r = 0; r < tile.rows; ++r) {
    for (Dim n = 0; n < tile.columns; n += Vector<T>::kLanes) {
      put(Vector<T>::load(sums + r * width + n), tile.into, tile.out + r * tile.out_stride + n,
          tile.columns - n);
    }
  }
}

// Its b is a strip. Rows that do not exist repeat the last one.
template <int Vectors, typename T>
FORGE_INLINE void multiply_tile(const Product<T>& tile) {
  using V = Vector<T>;
  constexpr int kWidth = Vectors * V::kLanes;
  V sums[kTileRows][Vectors];
  const T* rows[kTileRows];
  FORGE_UNROLL
  for (int r = 0; r < kTileRows; ++r) {
    rows[r] = tile.a.data + smaller(r, tile.rows - 1) * tile.a.row_step;
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[r][v] = 0;
  }
  const T* strip = tile.b.data;
  const T* const end = strip + tile.depth * kWidth;
  for (Dim at = 0; strip != end; strip += kWidth, at += tile.a.column_step) {
    V weights[Vectors];
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) weights[v] = V::load(strip + v * V::kLanes);
    FORGE_UNROLL
    for (int r = 0; r < kTileRows; ++r) {
      const V value = rows[r][at];
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] = madd(weights[v], value, sums[r][v]);
    }
  }
  const bool is_whole = tile.rows == kTileRows && tile.columns == kWidth;
  T edge[kTileRows * kWidth];
  T* const out = is_whole ? tile.out : edge;
  const Dim stride = is_whole ? tile.out_stride : kWidth;
  const Into into = is_whole ? tile.into : Into::replace;
  FORGE_UNROLL
  for (int r = 0; r < kTileRows; ++r) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      put(sums[r][v], into, out + r * stride + v * V::kLanes, V::kLanes);
    }
  }
  if (!is_whole) put_edge(edge, kWidth, tile);
}

// For at most a tile's columns, and a strip's depth.
template <int Vectors, typename T>
FORGE_NO_INLINE void multiply_strip(const Product<T>& part, T* strip) {
  constexpr int kWidth = Vectors * Vector<T>::kLanes;
  if constexpr (Vectors > 1) {
    if (2 * part.columns <= kWidth) return multiply_strip<Vectors / 2>(part, strip);
  }
  copy_strip(part.b, part.depth, part.columns, kWidth, strip);
  Product<T> tile = part;
  tile.b.data = strip;
  for (Dim row = 0; row < part.rows; row += kTileRows) {
    tile.rows = smaller(kTileRows, part.rows - row);
    tile.a.data = part.a.data + row * part.a.row_step;
    tile.out = part.out + row * part.out_stride;
    multiply_tile<Vectors>(tile);
  }
}

// What the blocks of the depth do after the first.
FORGE_INLINE Into continued(Into into, Dim k) {
  return k > 0 && into == Into::replace ? Into::add : into;
}

template <typename T>
void multiply_by_tiles(const Product<T>& whole) {
  constexpr Dim kWidth = kTileVectors * Vector<T>::kLanes;
  constexpr Dim kFits = kStripBytes / (kWidth * sizeof(T));
  constexpr Dim kDepth = kFits < kMaxStripDepth ? kFits : kMaxStripDepth;
  constexpr Dim kRows = kBlockBytes / (kDepth * sizeof(T)) / kTileRows * kTileRows;
  alignas(64) T strip[kDepth * kWidth];
  Product<T> part = whole;
  for (Dim row = 0; row < whole.rows; row += kRows) {
    part.rows = smaller(kRows, whole.rows - row);
    for (Dim k = 0; k < whole.depth; k += kDepth) {
      part.depth = smaller(kDepth, whole.depth - k);
      part.into = continued(whole.into, k);
      part.a.data = whole.a.data + row * whole.a.row_step + k * whole.a.column_step;
      for (Dim column = 0; column < whole.columns; column += kWidth) {
        part.columns = smaller(kWidth, whole.columns - column);
        part.b.data = whole.b.data + k * whole.b.row_step + column * whole.b.column_step;
        part.out = whole.out + row * whole.out_stride + column;
        multiply_strip<kTileVectors>(part, strip);
      }
    }
  }
}

// Each of the output's rows is a weighted sum of b's, which are contiguous.
template <typename T>
void multiply_by_sums(const Product<T>& p) {
  using V = Vector<T>;
  constexpr int kVectors = 4;
  constexpr Dim kStreams = 16;
  const Dim columns = p.columns;
  for (Dim first = 0; first < p.depth; first += kStreams) {
    const Dim depth = smaller(kStreams, p.depth - first);
    const Into into = continued(p.into, first);
    const T* b = p.b.data + first * p.b.row_step;
    for (Dim row = 0; row < p.rows; ++row) {
      const T* a = p.a.data + row * p.a.row_step + first * p.a.column_step;
      T* out = p.out + row * p.out_stride;
      Dim n = 0;
      for (; n + kVectors * V::kLanes <= columns; n += kVectors * V::kLanes) {
        V sums[kVectors] = {0, 0, 0, 0};
        for (Dim k = 0; k < depth; ++k) {
          const V weight = a[k * p.a.column_step];
          FORGE_UNROLL
          for (int v = 0; v < kVectors; ++v) {
            sums[v] = madd(V::load(b + k * p.b.row_step + n + v * V::kLanes), weight, sums[v]);
          }
        }
        FORGE_UNROLL
        for (int v = 0; v < kVectors; ++v) put(sums[v], into, out + n + v * V::kLanes, V::kLanes);
      }
      for (; n < columns; n += V::kLanes) {
        V sum = 0;
        for (Dim k = 0; k < depth; ++k) {
          sum = madd(V::load(b + k * p.b.row_step + n, columns - n), a[k * p.a.column_step], sum);
        }
        put(sum, into, out + n, columns - n);
      }
    }
  }
}

// Each output is the dot product of one of a's rows, which are contiguous, and one of b's columns.
template <typename T>
void multiply_by_dots(const Product<T>& p, Dim out_column_step) {
  using V = Vector<T>;
  constexpr int kRows = 4;
  constexpr Dim kDepth = kStripBytes / sizeof(T);
  T column[kDepth];
  for (Dim first = 0; first < p.depth; first += kDepth) {
    const Dim depth = smaller(kDepth, p.depth - first);
    const Into into = continued(p.into, first);
    for (Dim n = 0; n < p.columns; ++n) {
      const T* b = p.b.data + first * p.b.row_step + n * p.b.column_step;
      for (Dim k = 0; p.b.row_step != 1 && k < depth; ++k) column[k] = b[k * p.b.row_step];
      if (p.b.row_step != 1) b = column;
      for (Dim row = 0; row < p.rows; row += kRows) {
        const T* rows[kRows];
        FORGE_UNROLL
        for (int r = 0; r < kRows; ++r) {
          rows[r] = p.a.data + smaller(row + r, p.rows - 1) * p.a.row_step + first;
        }
        V sums[kRows] = {0, 0, 0, 0};
        for (Dim k = 0; k < depth; k += V::kLanes) {
          const V weights = V::load(b + k, depth - k);
          FORGE_UNROLL
          for (int r = 0; r < kRows; ++r) {
            sums[r] = madd(V::load(rows[r] + k, depth - k), weights, sums[r]);
          }
        }
        FORGE_UNROLL
        for (int r = 0; r < kRows; ++r) {
          if (row + r >= p.rows) break;
          T& out = p.out[(row + r) * p.out_stride + n * out_column_step];
          out = (into == Into::replace ? 0 : out) + signed_for(into, total_of(sums[r]));
        }
      }
    }
  }
}

template <typename T>
FORGE_INLINE void multiply_strided(const Product<T>& p) {
  // The same product, transposed, but for the output's step along a row, which is out_stride.
  const auto transposed = [&] {
    const Strided<T> a{p.b.data, p.b.column_step, p.b.row_step};
    const Strided<T> b{p.a.data, p.a.column_step, p.a.row_step};
    return Product<T>{p.columns, p.depth, p.rows, a, b, p.out, 1, p.into};
  };
  const bool is_deep = p.depth >= Vector<T>::kLanes;
  if (p.columns <= kMaxThinSize && p.a.column_step == 1 && is_deep) return multiply_by_dots(p, 1);
  if (p.columns == 1 && p.a.row_step == 1 && p.out_stride == 1) {
    return multiply_by_sums(transposed());
  }
  if ((p.rows <= kMaxThinSize || p.depth == 1) && p.b.column_step == 1) return multiply_by_sums(p);
  if (p.rows <= kMaxThinSize && p.b.row_step == 1 && is_deep) {
    return multiply_by_dots(transposed(), p.out_stride);
  }
  multiply_by_tiles(p);
}

template <typename T>
FORGE_INLINE void add_channels(const ChannelProducts<T> p) {
  using V = Vector<T>;
  for (Dim pixel = 0; pixel < p.count; ++pixel) {
    const T* a = p.a + pixel * p.a_step;
    const T* b = p.b + pixel * p.b_step;
    T* out = p.out + pixel * p.out_step;
    Dim i = 0;
    for (; i + V::kLanes <= p.channels; i += V::kLanes) {
      madd(V::load(a + i), V::load(b + i), V::load(out + i)).store(out + i);
    }
    // The next pixel's load would have to wait for a masked store.
    for (; i < p.channels; ++i) out[i] += a[i] * b[i];
  }
}

template <typename T>
FORGE_INLINE void rotate_rows(T* x, T* y, Dim count, T cosine, T sine) {
  using V = Vector<T>;
  Dim i = 0;
  for (; i + V::kLanes <= count; i += V::kLanes) {
    const V old_x = V::load(x + i);
    const V old_y = V::load(y + i);
    madd(old_x, cosine, old_y * -sine).store(x + i);
    madd(old_x, sine, old_y * cosine).store(y + i);
  }
  for (; i < count; ++i) {
    const T old_x = x[i];
    x[i] = cosine * old_x - sine * y[i];
    y[i] = sine * old_x + cosine * y[i];
  }
}

}  // namespace

void product_of_floats(const Product<float>& product) {
  multiply_strided(product);
}

void product_of_doubles(const Product<double>& product) {
  multiply_strided(product);
}

void product_of_words(const Product<uint32_t>& product) {
  multiply_strided(product);
}

void product_of_long_words(const Product<uint64_t>& product) {
  multiply_strided(product);
}

void add_float_channels(const ChannelProducts<float>& products) {
  add_channels(products);
}

void add_double_channels(const ChannelProducts<double>& products) {
  add_channels(products);
}

void add_word_channels(const ChannelProducts<uint32_t>& products) {
  add_channels(products);
}

void rotate_floats(float* x, float* y, Dim count, float cosine, float sine) {
  rotate_rows(x, y, count, cosine, sine);
}

void rotate_doubles(double* x, double* y, Dim count, double cosine, double sine) {
  rotate_rows(x, y, count, cosine, sine);
}

}  // namespace forge::rt::FORGE_ISA
