#pragma once

#include <string>

#include "package/output_file.h"

namespace forge::package {

// The Java Development Kit that JAVA_HOME names, or else the one whose javac is on PATH.
class Jdk {
 public:
  // A tool error if there is none.
  Jdk();

  // The same for every system, but for the jni_md.h that it includes.
  std::string jni_header() const;

  // Both are by path below the root of the packages. The classes are for Java 11.
  OutputFiles compile(const OutputFiles& sources) const;

 private:
  fs::path javac_;
  fs::path home_;
};

}  // namespace forge::package
