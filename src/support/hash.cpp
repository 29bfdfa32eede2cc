#include "support/hash.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>

#include "support/error.h"
#include "support/text.h"

namespace forge {
namespace {

class Sha256 {
 public:
  Sha256() { check(context_ ? EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) : 0); }

  void add(std::string_view bytes) {
    check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
  }

  std::array<unsigned char, 32> digest() {
    std::array<unsigned char, 32> bytes{};
    check(EVP_DigestFinal_ex(context_.get(), bytes.data(), nullptr));
    return bytes;
  }

  std::string finish() { return fmt::format("{:02x}", fmt::join(digest(), "")); }

 private:
  static void check(int result) {
    if (result == 1) return;
    throw Error(Fault::tool, "OpenSSL cannot compute SHA-256", "check OpenSSL's configuration");
  }

  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string sha256(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.finish();
}

std::string sha256_in_base64(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  const auto digest = hash.digest();
  std::array<unsigned char, 45> padded{};
  EVP_EncodeBlock(padded.data(), digest.data(), digest.size());
  const std::string text(padded.begin(), std::ranges::find(padded, '='));
  return replace_all(replace_all(text, "+", "-"), "/", "_");
}

std::string sha256_of_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(size_t{1} << 17, '\0');
  Sha256 hash;
  while (file.read(block.data(), std::ssize(block))) hash.add(block);
  if (!file.eof()) {
    throw Error(Fault::usage,
                fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  hash.add(std::string_view(block).substr(0, file.gcount()));
  return hash.finish();
}

std::string sha256_of_fields(const std::vector<std::string>& fields) {
  std::string joined;
  for (const std::string& field : fields) joined += fmt::format("{}:{}", field.size(), field);
  return sha256(joined);
}

}  // namespace forge
