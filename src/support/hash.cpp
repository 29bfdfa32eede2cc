#include "support/hash.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>

#include "support/error.h"

namespace forge {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw Error(Fault::tool, "OpenSSL cannot compute SHA-256", "check OpenSSL's configuration");
  }
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string sha256_of_fields(const std::vector<std::string>& fields) {
  std::string joined;
  for (const std::string& field : fields) joined += fmt::format("{}:{}", field.size(), field);
  return sha256(joined);
}

}  // namespace forge
