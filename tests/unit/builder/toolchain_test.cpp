#include "builder/toolchain/toolchain.h"

#include <catch2/catch.hpp>

#include "builder/registry.h"

namespace forge::builder {
namespace {

// A variable of a built-in toolchain, as another host would see it.
std::string value_on(const std::string& host_os, const std::string& host_arch,
                     const std::string& toolchain, const std::string& target,
                     const std::string& variable) {
  const Registry registry;
  Profile profile = registry.profile(target);
  profile.toolchain = {toolchain, ""};
  profile.variables.set("host_os", host_os);
  profile.variables.set("host_arch", host_arch);
  return registry.toolchain(profile).variables.expand_one({'$' + variable, ""});
}

TEST_CASE("vcvarsall is given the pair of this host and the target") {
  const auto pair = [](const char* host_arch, const char* target) {
    return value_on("windows", host_arch, "msvc", target, "host_and_target");
  };
  CHECK(pair("x86_64", "win-x64") == "amd64");
  CHECK(pair("x86_64", "win-arm64") == "amd64_arm64");
  CHECK(pair("arm64", "win-arm64") == "arm64");
  CHECK(pair("arm64", "win-x64") == "arm64_amd64");
}

TEST_CASE("the NDK's tools are in the folder for this host") {
  const auto tag = [](const char* host_os, const char* host_arch) {
    return value_on(host_os, host_arch, "ndk", "android-arm64", "host_tag");
  };
  CHECK(tag("linux", "x86_64") == "linux-x86_64");
  CHECK(tag("macos", "arm64") == "darwin-x86_64");
  CHECK(tag("windows", "x86_64") == "windows-x86_64");
}

}  // namespace
}  // namespace forge::builder
