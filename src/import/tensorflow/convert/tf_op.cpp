#include "import/tensorflow/convert/tf_op.h"

#include <fmt/format.h>

namespace forge::tensorflow {

template <typename Kind>
Kind TfOp::get(std::string_view name, std::optional<Kind> fallback) const {
  if (const Kind* value = find<Kind>(name)) return *value;
  if (!fallback) refuse_attr(name, "is missing");
  return *fallback;
}

template <typename Kind>
std::vector<Kind> TfOp::list(std::string_view name) const {
  std::vector<Kind> values;
  for (const TfAttr& item : get<TfList>(name, TfList{})) {
    const Kind* value = std::get_if<Kind>(&item.value);
    if (value == nullptr) refuse_attr(name, "has the wrong kind of value");
    values.push_back(*value);
  }
  return values;
}

bool TfOp::has(std::string_view name) const {
  const auto attr = node_.attrs.find(name);
  return attr != node_.attrs.end() && !std::holds_alternative<std::monostate>(attr->second.value);
}

int64_t TfOp::integer(std::string_view name, std::optional<int64_t> fallback) const {
  return get(name, fallback);
}

int32_t TfOp::int32(std::string_view name, std::optional<int32_t> fallback) const {
  const int64_t value = integer(name, fallback);
  if (value < INT32_MIN || value > INT32_MAX) refuse_attr(name, "is out of range");
  return static_cast<int32_t>(value);
}

float TfOp::real(std::string_view name, std::optional<float> fallback) const {
  return get(name, fallback);
}

bool TfOp::flag(std::string_view name, std::optional<bool> fallback) const {
  return get(name, fallback);
}

std::string TfOp::text(std::string_view name, std::optional<std::string> fallback) const {
  return get(name, std::move(fallback));
}

int TfOp::choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
  const std::string value = text(name, std::string(*choices.begin()));
  int place = 0;
  std::string known;
  for (const std::string_view option : choices) {
    if (option == value) return place;
    known += fmt::format("{}{}", place++ == 0 ? "" : ", ", option);
  }
  refuse_attr(name, fmt::format("is '{}', but must be one of {}", value, known));
}

DType TfOp::type_attr(std::string_view name, std::optional<DType> fallback) const {
  if (!has(name) && fallback) return *fallback;
  const auto type = get<TfType>(name, {});
  if (to_dtype(type) == DType::invalid) {
    refuse_attr(name, fmt::format("is the unsupported type {}", type_name(type)));
  }
  return to_dtype(type);
}

DType TfOp::index_type_attr(std::string_view name, DType fallback) const {
  const DType type = type_attr(name, fallback);
  if (!is_index(type)) refuse_attr(name, "must be int32 or int64");
  return type;
}

std::vector<int64_t> TfOp::integers(std::string_view name) const {
  return list<int64_t>(name);
}

std::vector<float> TfOp::reals(std::string_view name) const {
  return list<float>(name);
}

std::vector<std::string> TfOp::texts(std::string_view name) const {
  return list<std::string>(name);
}

std::string TfOp::function(std::string_view name) const {
  return get<TfFunctionName>(name, {}).name;
}

std::vector<std::string> TfOp::functions(std::string_view name) const {
  std::vector<std::string> names;
  for (const TfFunctionName& item : list<TfFunctionName>(name)) names.push_back(item.name);
  return names;
}

void TfOp::lower_to(const std::vector<DType>& output_types, Params params) {
  outputs_ = emit_node(target_, type_, inputs_, output_types, std::move(params));
}

void TfOp::refuse(std::string message, std::string hint) const {
  throw Error(Fault::model, std::move(message), std::move(hint));
}

void TfOp::refuse_attr(std::string_view name, std::string_view reason) const {
  refuse(fmt::format("attribute '{}' {}", name, reason));
}

}  // namespace forge::tensorflow
