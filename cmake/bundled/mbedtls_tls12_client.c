/* Mbed TLS 3.6.6 offers RSA-PSS signatures, and then rejects a TLS 1.2 server that chooses one, as
   OpenSSL's do. This widens that one check. It can go once the pinned release is a later one. */

#include "common.h"
#include "ssl_misc.h"

static int is_rsa_pss(uint16_t algorithm) {
  return algorithm >= MBEDTLS_TLS1_3_SIG_RSA_PSS_RSAE_SHA256 &&
         algorithm <= MBEDTLS_TLS1_3_SIG_RSA_PSS_RSAE_SHA512;
}

#define mbedtls_ssl_sig_alg_is_supported(ssl, algorithm) \
  (is_rsa_pss(algorithm) || mbedtls_ssl_sig_alg_is_supported(ssl, algorithm))

#include "ssl_tls12_client.c"
