#pragma once

#include <optional>
#include <string>

#include "support/files.h"

// Downloading one file, through the user's proxies. Nothing here verifies its hash.
namespace forge::builder {

struct TransferFailure {
  std::string reason;
  bool retryable = false;  // the network or the server is at fault, and not the address
};

// Both write the only file of an empty folder, and retry after a transient failure.
std::optional<TransferFailure> download_url(const std::string& url, const fs::path& folder);
// `file_name` says which platform's wheel is wanted, if it is a wheel's full name.
std::optional<TransferFailure> download_with_pip(const std::string& requirement,
                                                 const std::string& file_name,
                                                 const fs::path& folder);

// The URL without any user name and password, for messages.
std::string public_url(const std::string& url);

}  // namespace forge::builder
