#include "builder/fetch/transfer.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <sstream>
#include <thread>

#include "builder/fetch/host_tool.h"
#include "config/variables.h"
#include "support/host.h"
#include "support/log.h"
#include "support/process.h"
#include "support/scratch.h"

namespace forge::builder {
namespace {

constexpr int kTries = 4;
constexpr std::chrono::milliseconds kFirstPause(500);

// CMake downloads with libcurl, which reads the proxy variables. This writes libcurl's result, the
// HTTP status of a refusal or else 0, and libcurl's words. What CMake prints may be in colour.
constexpr std::string_view kDownloadScript = R"cmake(
if(NOT "$ENV{SSL_CERT_FILE}" STREQUAL "")
  set(CMAKE_TLS_CAINFO "$ENV{SSL_CERT_FILE}")
endif()
file(READ url.txt url)
file(DOWNLOAD "${url}" file STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60 LOG log)
list(GET status 0 code)
list(GET status 1 reason)
set(http 0)
if(log MATCHES "returned error: ([0-9]+)")
  set(http "${CMAKE_MATCH_1}")
endif()
string(REPLACE "\"" "" reason "${reason}")
file(WRITE result.txt "${code} ${http} ${reason}")
)cmake";

std::string last_line(std::string text) {
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

bool retryable(int curl_code, int http_status) {
  // No such host or proxy, no connection, HTTP/2, cut off, timed out, handshake, empty reply,
  // sending, receiving, and HTTP/2 again.
  static const std::set<int> kNetworkFaults = {5, 6, 7, 16, 18, 28, 35, 52, 55, 56, 92};
  return kNetworkFaults.contains(curl_code) || http_status == 408 || http_status == 429 ||
         http_status >= 500;
}

std::optional<TransferFailure> try_url(const std::string& url, const fs::path& file) {
  const ScratchFolder scratch(file.parent_path());
  write_file(scratch.path() / "download.cmake", kDownloadScript);
  write_file(scratch.path() / "url.txt", url);  // as an argument, its password would show
  const ProcessResult result = run_process(
      {.arguments = {host_tool("cmake"), "-P", "download.cmake"}, .folder = scratch.path()});
  if (!result.ok()) return TransferFailure{fmt::format("CMake failed: {}", result.err)};
  std::istringstream line(read_file(scratch.path() / "result.txt"));
  int code = -1;
  int http_status = 0;
  std::string reason;
  std::getline(line >> code >> http_status >> std::ws, reason);
  if (code != 0) {
    return TransferFailure{http_status != 0 ? fmt::format("HTTP status {}", http_status) : reason,
                           retryable(code, http_status)};
  }
  publish(scratch.path() / "file", file);
  return std::nullopt;
}

// A wheel is called NAME-VERSION-PYTHON-ABI-PLATFORMS.whl, with dots between the platforms.
Words platform_flags(const std::string& file_name) {
  if (!file_name.ends_with(".whl") || std::ranges::count(file_name, '-') < 4) return {};
  const std::string stem = fs::path(file_name).stem().string();
  std::istringstream platforms(stem.substr(stem.rfind('-') + 1));
  Words flags;
  for (std::string name; std::getline(platforms, name, '.');) flags.push_back("--platform=" + name);
  return flags;
}

}  // namespace

std::optional<TransferFailure> download_url(const std::string& url, const fs::path& folder) {
  std::chrono::milliseconds pause = kFirstPause;
  for (int tries = 1;; ++tries, pause *= 2) {
    std::optional<TransferFailure> failure = try_url(url, folder / "file");
    if (!failure || !failure->retryable) return failure;
    if (tries == kTries) {
      failure->reason += fmt::format(", after {} tries", tries);
      return failure;
    }
    log::warning(fmt::format("{}: {}; trying again", public_url(url), failure->reason));
    std::this_thread::sleep_for(pause);
  }
}

std::optional<TransferFailure> download_with_pip(const std::string& requirement,
                                                 const std::string& file_name,
                                                 const fs::path& folder) {
  const auto python = find_program(host::os() == "windows" ? "python" : "python3");
  if (!python) return TransferFailure{"Python is not on PATH"};
  Words command = {python->string(),
                   "-m",
                   "pip",
                   "download",
                   "--disable-pip-version-check",
                   "--no-color",
                   "--no-deps",
                   "--only-binary=:all:",
                   "--dest=."};
  for (const std::string& flag : platform_flags(file_name)) command.push_back(flag);
  command.insert(command.end(), {"--", requirement});
  const ProcessResult result = run_process({.arguments = command, .folder = folder});
  if (result.ok() && !fs::is_empty(folder)) return std::nullopt;
  return TransferFailure{last_line(result.err)};
}

std::string public_url(const std::string& url) {
  const size_t scheme_end = url.find("://");
  if (scheme_end == std::string::npos) return url;
  const size_t start = scheme_end + 3;
  const size_t path_start = url.find('/', start);
  // A password may hold a '/' that should have been escaped.
  const bool may_be_cut = url.find(':', start) < path_start && url.find('@', start) > path_start;
  const size_t at_sign = url.rfind('@', may_be_cut ? std::string::npos : path_start);
  return at_sign == std::string::npos ? url : url.substr(0, start) + url.substr(at_sign + 1);
}

}  // namespace forge::builder
