#pragma once

#include <functional>

#include "cli/commands.h"
#include "package/build.h"

// What `forge generate` and `forge package` share.
namespace forge::cli {

// A kind of project or package.
struct ProductKind {
  std::string name;
  Words systems;  // those that it can be for; empty for all
  Words default_targets;
};

// The kind, by position, and then the model, --target, --name, --out and the builder's flags.
Flags product_flags(Arguments& arguments, const std::vector<ProductKind>& kinds, std::string& kind,
                    std::string& out);

Flag force_flag(bool& force);

ProductKind kind_named(const std::string& name, const std::vector<ProductKind>& kinds);

// Returns the paths to tell the user of.
using ProductWriter = std::function<std::vector<fs::path>(const package::Build&, package::Model&)>;

// Chooses the targets, opens the model, calls `write`, and prints the result. Of forge.yaml's
// targets, those that do not suit the kind are passed over.
int make_product(Arguments arguments, const ProductKind& kind, const std::string& out,
                 const ProductWriter& write);

}  // namespace forge::cli
