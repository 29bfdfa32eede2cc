#pragma once

// The few of OpenSSL's calls that support/hash.cpp makes, over Mbed TLS. That compiles in a moment
// with any C compiler, where OpenSSL needs Perl and minutes.

#include <mbedtls/base64.h>
#include <mbedtls/sha256.h>

using EVP_MD_CTX = mbedtls_sha256_context;

inline EVP_MD_CTX* EVP_MD_CTX_new() {
  return new EVP_MD_CTX();
}

inline void EVP_MD_CTX_free(EVP_MD_CTX* context) {
  delete context;
}

enum class EVP_MD { sha256 };

inline EVP_MD EVP_sha256() {
  return EVP_MD::sha256;
}

inline int EVP_DigestInit_ex(EVP_MD_CTX* context, EVP_MD /*digest*/, void* /*engine*/) {
  return mbedtls_sha256_starts(context, /*is224=*/0) == 0;
}

inline int EVP_DigestUpdate(EVP_MD_CTX* context, const void* bytes, size_t size) {
  return mbedtls_sha256_update(context, static_cast<const unsigned char*>(bytes), size) == 0;
}

inline int EVP_DigestFinal_ex(EVP_MD_CTX* context, unsigned char* digest, unsigned* /*size*/) {
  return mbedtls_sha256_finish(context, digest) == 0;
}

inline int EVP_EncodeBlock(unsigned char* text, const unsigned char* bytes, size_t size) {
  const size_t room = (size + 2) / 3 * 4 + 1;
  size_t length = 0;
  mbedtls_base64_encode(text, room, &length, bytes, size);
  return static_cast<int>(length);
}
