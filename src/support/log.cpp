#include "support/log.h"

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace forge::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger plain("forge", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    plain.set_pattern("%v");
    return plain;
  }();
  return instance;
}

class LineSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit LineSink(std::vector<std::string>& lines) : lines_(lines) {
    set_level(spdlog::level::info);
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    lines_.emplace_back(message.payload.data(), message.payload.size());
  }
  void flush_() override {}

  std::vector<std::string>& lines_;
};

}  // namespace

void set_verbose(bool verbose) {
  logger().set_level(verbose ? spdlog::level::debug : spdlog::level::info);
}

bool is_verbose() {
  return logger().should_log(spdlog::level::debug);
}

void detail(std::string_view message) {
  logger().debug("{}", message);
}

void info(std::string_view message) {
  logger().info("{}", message);
}

void warning(std::string_view message) {
  logger().warn("warning: {}", message);
}

void error(std::string_view message) {
  logger().error("error: {}", message);
}

Recording::Recording() {
  logger().sinks().push_back(std::make_shared<LineSink>(lines_));
}

Recording::~Recording() {
  logger().sinks().pop_back();
}

}  // namespace forge::log
