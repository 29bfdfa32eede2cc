#include "support/log.h"

#include <atomic>
#include <cstdio>
#include <mutex>

#include "support/path_alias.h"
#include "support/quiet_log.h"

namespace forge::log {
namespace {

bool show_details = false;
std::atomic<int> quiet_scopes = 0;
std::mutex log_mutex;
std::vector<std::vector<std::string>*> recordings;

// In one call, so that the lines of processes that share a terminal do not mix.
void print_line(std::string line) {
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
  std::fflush(stderr);
}

void print_and_record(std::string_view prefix, std::string_view message) {
  const std::string line = PathAlias::applied_to(std::string(prefix).append(message));
  const std::scoped_lock lock(log_mutex);
  print_line(line);
  for (std::vector<std::string>* lines : recordings) lines->push_back(line);
}

}  // namespace

void set_verbose(bool verbose) {
  show_details = verbose;
}

bool is_verbose() {
  return show_details;
}

void detail(std::string_view message) {
  if (show_details) print_line(std::string(message));
}

void info(std::string_view message) {
  quiet_scopes > 0 ? detail(message) : print_and_record("", message);
}

void warning(std::string_view message) {
  quiet_scopes > 0 ? detail(message) : print_and_record("warning: ", message);
}

void error(std::string_view message) {
  print_and_record("error: ", message);
}

Recording::Recording() {
  const std::scoped_lock lock(log_mutex);
  recordings.push_back(&lines_);
}

Recording::~Recording() {
  const std::scoped_lock lock(log_mutex);
  std::erase(recordings, &lines_);
}

Quiet::Quiet() {
  ++quiet_scopes;
}

Quiet::~Quiet() {
  --quiet_scopes;
}

}  // namespace forge::log
