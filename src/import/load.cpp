#include "import/load.h"

#include "import/tensorflow/load.h"

namespace forge::importer {

LoadedGraph load(const Selection& selection) {
  return tensorflow::load(selection);
}

}  // namespace forge::importer
