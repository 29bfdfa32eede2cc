#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>
#include <typeinfo>

namespace forge {

// A node's attributes: one of the structs of runtime/params/, whose bytes go into the Program. With
// no struct, every field is zero.
class Params {
 public:
  Params() = default;
  template <typename Struct, typename = decltype(Struct::kFieldNames)>
  Params(const Struct& fields)
      : type_(&typeid(Struct)), bytes_(reinterpret_cast<const char*>(&fields), sizeof fields) {
    static_assert(std::is_trivially_copyable_v<Struct> && alignof(Struct) <= 4,
                  "use int32_t, float, char and enums of int32_t alone");
  }

  bool fits(const std::type_info& type) const { return type_ == nullptr || *type_ == type; }

  template <typename Struct>
  Struct as() const {
    if (!fits(typeid(Struct)))
      throw std::logic_error("forge read a node's attributes as another op's");
    Struct fields{};
    bytes_.copy(reinterpret_cast<char*>(&fields), sizeof fields);
    return fields;
  }
  const std::string& bytes() const { return bytes_; }

  // The same attributes in fewer bytes, for a struct that ends in a long array.
  Params without_trailing_zeros() const {
    Params trimmed = *this;
    trimmed.bytes_.erase(bytes_.find_last_not_of('\0') + 1);
    return trimmed;
  }

 private:
  const std::type_info* type_ = nullptr;
  std::string bytes_;
};

}  // namespace forge
