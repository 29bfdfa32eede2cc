#pragma once

#include "package/model.h"

namespace forge::driver {

// What each command that writes a library, or a part of one, tells of it.
struct LibraryReport {
  std::string name;
  std::vector<compiler::Interface> models;  // the default one first
  package::Accuracy accuracy;
  std::vector<compiler::WiderLayer> wider_layers;
};

inline LibraryReport library_report(const std::string& name,
                                    const compiler::CompiledModel& compiled,
                                    const package::Accuracy& accuracy) {
  return {name, compiled.models, accuracy, compiled.wider_layers};
}

}  // namespace forge::driver
