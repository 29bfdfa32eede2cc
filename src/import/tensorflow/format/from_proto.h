#pragma once

#include "import/tensorflow/format/tf_graph.h"
#include "tensorflow.pb.h"

namespace forge::tensorflow {

TfType from_proto(tf::DataType type);
TfShape from_proto(const tf::Shape& shape);
// These move the weights out of the message.
TfNode from_proto(tf::Node& node);
TfGraph from_proto(tf::MetaGraph& meta_graph);

}  // namespace forge::tensorflow
