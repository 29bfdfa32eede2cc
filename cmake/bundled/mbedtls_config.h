#pragma once

#define MBEDTLS_BASE64_C
#define MBEDTLS_SHA256_C
