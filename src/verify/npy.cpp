// A .npy file is "\x93NUMPY", a major and a minor version byte, the header's length (2 bytes in
// format 1, else 4), a header such as
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (1, 3), }
//
// padded to a multiple of 64 bytes and ended by a newline, and then the elements.

#include "verify/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "support/error.h"

namespace forge::verify {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

constexpr std::pair<std::string_view, DType> kTypeCodes[] = {
    {"f4", DType::f32}, {"f8", DType::f64}, {"f2", DType::f16}, {"i1", DType::i8},
    {"i2", DType::i16}, {"i4", DType::i32}, {"i8", DType::i64}, {"u1", DType::u8},
    {"u2", DType::u16}, {"u4", DType::u32}, {"u8", DType::u64}, {"b1", DType::boolean},
    {"c8", DType::c64}};

// The text between `open` and `close` that follows a key of the header.
std::optional<std::string_view> field(std::string_view header, std::string_view key, char open,
                                      char close) {
  const size_t at = header.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  const size_t first = header.find(open, at + key.size());
  const size_t last = first == std::string_view::npos ? first : header.find(close, first + 1);
  if (last == std::string_view::npos) return std::nullopt;
  return header.substr(first + 1, last - first - 1);
}

std::optional<Shape> parse_shape(std::string text) {
  // Python 2 wrote long integers as "3L".
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == 'L'; }, ' ');
  std::istringstream numbers(text);
  Shape shape;
  for (Dim dim = 0; !(numbers >> std::ws).eof(); shape.push(dim)) {
    if (!(numbers >> dim) || dim < 0) return std::nullopt;
  }
  return shape;
}

std::string to_row_major(std::string_view data, const Shape& shape, size_t size) {
  std::string result(data.size(), '\0');
  for (Dim from = 0; from < shape.count(); ++from) {
    Dim to = 0;
    Dim rest = from;
    for (const Dim dim : shape) {
      to = to * dim + rest % dim;
      rest /= dim;
    }
    data.copy(&result[to * size], size, from * size);
  }
  return result;
}

}  // namespace

Array parse_npy(std::string_view bytes, const std::string& name) {
  const auto refuse = [&](std::string_view reason) {
    throw Error(Fault::usage, fmt::format("{}: {}", name, reason),
                "save one array of numbers with numpy.save");
  };
  if (!bytes.starts_with(kMagic) || bytes.size() < 12) refuse("this is not a .npy file");
  const size_t length_bytes = bytes[kMagic.size()] == 1 ? 2 : 4;
  uint32_t header_length = 0;
  bytes.copy(reinterpret_cast<char*>(&header_length), length_bytes, 8);
  bytes.remove_prefix(8 + length_bytes);
  if (header_length > bytes.size()) refuse("the file is cut short");
  const std::string_view header = bytes.substr(0, header_length);
  bytes.remove_prefix(header_length);

  const auto type_code = field(header, "'descr'", '\'', '\'');
  const auto dims = field(header, "'shape'", '(', ')');
  const std::optional<Shape> shape = dims ? parse_shape(std::string(*dims)) : std::nullopt;
  if (!type_code || type_code->empty() || !shape) refuse("the header is damaged");
  if (shape->too_many_dims) refuse(fmt::format("there are more than {} dimensions", rt::kMaxRank));
  const auto* type = std::ranges::find(kTypeCodes, type_code->substr(1),
                                       &std::pair<std::string_view, DType>::first);
  if (type == std::end(kTypeCodes)) refuse(fmt::format("forge has no type '{}'", *type_code));

  const size_t size = rt::element_size(type->second);
  const auto wanted = static_cast<size_t>(rt::dim_product(shape->count(), static_cast<Dim>(size)));
  if (bytes.size() != wanted) {
    refuse(fmt::format("shape {} takes {} bytes, but the file has {}", to_string(shape), wanted,
                       bytes.size()));
  }
  const bool column_major = header.find("True") != std::string_view::npos;
  std::string data = column_major ? to_row_major(bytes, *shape, size) : std::string(bytes);
  if (type_code->front() == '>') {
    const size_t word = type->second == DType::c64 ? sizeof(float) : size;
    for (size_t at = 0; at < data.size(); at += word) std::reverse(&data[at], &data[at] + word);
  }
  return {type->second, *shape, std::move(data)};
}

std::string to_npy(const Array& array) {
  if (array.dtype() == DType::string) {
    const std::string bytes(array.bytes());
    return to_npy({DType::u8, {static_cast<Dim>(bytes.size())}, bytes});
  }
  if (array.dtype() == DType::bf16) {
    std::vector<float> wide(array.count());
    for (Dim i = 0; i < array.count(); ++i) wide[i] = static_cast<float>(array.number(i));
    return to_npy(Array::of(DType::f32, array.shape(), wide));
  }

  const auto* type =
      std::ranges::find(kTypeCodes, array.dtype(), &std::pair<std::string_view, DType>::second);
  std::string dims;
  for (const Dim dim : array.shape()) dims += fmt::format("{},", dim);
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  rt::element_size(array.dtype()) == 1 ? '|' : '<', type->first, dims);
  constexpr size_t kPreamble = 10;
  header.resize((kPreamble + header.size()) / 64 * 64 + 63 - kPreamble, ' ');
  header += '\n';

  std::string file(kMagic);
  file += {'\1', '\0', static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return file.append(header).append(array.bytes());
}

Array read_tensor_file(const fs::path& path) {
  std::string bytes = read_file(path);
  if (path.extension() == ".npy" || bytes.starts_with(kMagic))
    return parse_npy(bytes, path.string());
  return {DType::string, {}, std::move(bytes)};
}

}  // namespace forge::verify
