#pragma once

#include "model/importer.h"
#include "model/ports.h"

namespace forge::model {

// Imports the part of the graph that lies between the ports.
Graph import_between(const TfGraph& source, const Body& body, const Ports& ports,
                     const VariableReader& read_variable);

}  // namespace forge::model
