#include "support/log.h"

#include <spdlog/logger.h>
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

}  // namespace forge::log
