#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

// Facts about the machine that forge runs on.
namespace forge::host {

// These two come from forge's own build, as uname says aarch64 on a 32-bit Raspberry Pi OS.
std::string_view os();    // "linux", "macos" or "windows"
std::string_view arch();  // "x86_64", "arm64" or "arm"

// The cores that this process may use.
int core_count();

// Whether a person is watching standard error.
bool has_terminal();

// An environment variable. One that is empty counts as not set.
std::optional<std::string> variable(const std::string& name);

// The folders of a list like PATH.
std::vector<fs::path> split_folders(const std::string& text);

// An environment variable that lists folders as PATH does.
std::vector<fs::path> folders_in_variable(const std::string& name);

// Where this user's programs keep their caches, and their settings.
fs::path cache_folder();
fs::path config_folder();

// A program's file name: with ".exe" on Windows.
std::string program_file(std::string_view name);

}  // namespace forge::host
