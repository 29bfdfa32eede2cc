#pragma once

#include "cli/options/settings.h"

namespace forge::cli {

// Comments to put after list items, by the item.
using Notes = std::map<std::string, std::string>;

// A forge.yaml for the current folder, with one model, that gives the flags the values they have.
std::string project_text(const std::string& name, const Flags& flags, const Settings& settings,
                         const Notes& notes);

}  // namespace forge::cli
