#pragma once

#include <unordered_set>
#include <vector>

#include "import/tensorflow/format/body.h"
#include "support/error.h"

namespace forge::tensorflow {

// Calls visit(node) on each node that is not done and that the roots depend on, dependencies
// first. visit() must make the node done. A chain of any length takes no stack.
template <typename Dependencies, typename IsDone, typename Visit>
void in_postorder(const Body& body, const std::vector<int>& roots, const Dependencies& dependencies,
                  const IsDone& is_done, const Visit& visit) {
  struct Task {
    int node;
    bool expanded;
  };
  std::vector<Task> stack;
  std::unordered_set<int> open;
  const auto push_all = [&](const std::vector<int>& nodes) {
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) stack.push_back({*node, false});
  };

  push_all(roots);
  while (!stack.empty()) {
    const Task task = stack.back();
    stack.pop_back();
    if (task.expanded) open.erase(task.node);
    if (is_done(task.node)) continue;
    if (task.expanded) {
      visit(task.node);
      continue;
    }
    if (!open.insert(task.node).second) {
      throw Error(Fault::model, "node '" + body[task.node].name + "' depends on itself",
                  "only a while loop may form a cycle; export the model again");
    }
    stack.push_back({task.node, true});
    push_all(dependencies(task.node));
  }
}

}  // namespace forge::tensorflow
