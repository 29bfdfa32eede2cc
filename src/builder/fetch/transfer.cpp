#include "builder/fetch/transfer.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>
#include <thread>

#include "support/error.h"
#include "support/files.h"
#include "support/host.h"
#include "support/interrupt.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"

namespace forge::builder {
namespace {

constexpr int kMaxAttempts = 4;
constexpr std::chrono::milliseconds kFirstBackoff(500);
constexpr long kStallSeconds = 60;
constexpr long kMaxRedirects = 30;

// Empty on macOS and Windows, where libcurl asks the system's trust store. On Linux, a libcurl that
// is compiled into forge cannot know the distribution's file in advance.
std::string ca_bundle() {
  if (const auto chosen = host::variable("SSL_CERT_FILE")) return *chosen;
  if (host::os() != "linux") return "";
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt",  // Debian, Arch, Alpine
                           "/etc/pki/tls/certs/ca-bundle.crt",    // Red Hat
                           "/etc/ssl/ca-bundle.pem",              // SUSE
                           "/etc/ssl/cert.pem"}) {
    std::error_code ignored;
    if (fs::exists(file, ignored)) return file;
  }
  return "";
}

size_t append_to_stream(char* bytes, size_t /*one*/, size_t size, void* stream) {
  auto& out = *static_cast<std::ofstream*>(stream);
  return out.write(bytes, static_cast<std::streamsize>(size)) ? size : 0;
}

// libcurl calls it about once a second, even when nothing arrives.
int abort_if_interrupted(void*, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return InterruptGuard::is_interrupted() ? 1 : 0;
}

// libcurl reads the proxy variables, and verifies certificates, by default.
void set_transfer_options(CURL* curl, const std::string& url, std::ofstream& out) {
  const std::string encoded = url.starts_with("file:") ? replace_all(url, " ", "%20") : url;
  curl_easy_setopt(curl, CURLOPT_URL, encoded.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https,file");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "curl/" LIBCURL_VERSION);
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, kMaxRedirects);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to_stream);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &out);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_interrupted);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (const std::string bundle = ca_bundle(); !bundle.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle.c_str());
    curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, bundle.c_str());
  }
}

bool is_retryable(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
      return true;
    default:
      return false;
  }
}

std::optional<TransferFailure> attempt_download(const std::string& url, const fs::path& file) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  if (!curl) throw Error(Fault::tool, "cannot initialise libcurl");
  std::ofstream out(file, std::ios::binary);
  set_transfer_options(curl.get(), url, out);
  const CURLcode code = out ? curl_easy_perform(curl.get()) : CURLE_WRITE_ERROR;
  InterruptGuard::throw_if_interrupted();
  out.close();
  if (!out) {
    throw write_error(file, std::strerror(errno));
  }
  if (code == CURLE_OK) return std::nullopt;
  // libcurl's detailed message may quote the URL, and so its password.
  if (code != CURLE_HTTP_RETURNED_ERROR) {
    return TransferFailure{curl_easy_strerror(code), is_retryable(code)};
  }
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  return TransferFailure{fmt::format("HTTP status {}", status),
                         status == 408 || status == 429 || status >= 500};
}

std::string last_line(std::string text) {
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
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
  const InterruptGuard guard;
  std::chrono::milliseconds backoff = kFirstBackoff;
  for (int attempts = 1;; ++attempts, backoff *= 2) {
    std::optional<TransferFailure> failure = attempt_download(url, folder / "file");
    if (!failure || !failure->retryable) return failure;
    if (attempts == kMaxAttempts) {
      failure->reason += fmt::format(", after {} attempts", attempts);
      return failure;
    }
    log::warning(fmt::format("{}: {}; retrying", public_url(url), failure->reason));
    std::this_thread::sleep_for(backoff);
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
