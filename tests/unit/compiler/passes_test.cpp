// Runs passes/NAME.txt for each pass of the pipeline. A file holds cases such as:
//
//   == what the case shows
//   @ weights fp16           (options, if any: see apply_option)
//   a graph, in the text of graph/text/printer.h
//   -- becomes               (and then another graph), or
//   -- is unchanged          (a near miss), or
//   -- fails with TEXT, or -- warns with TEXT
#include <catch2/catch.hpp>
#include <sstream>

#include "compiler/passes.h"
#include "compiler/pipeline.h"
#include "graph/text/parser.h"
#include "graph/text/printer.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace forge::compiler {
namespace {

struct PassCase {
  std::string name;
  std::vector<std::string> options = {};
  std::string before = {};
  std::string outcome = {};
  std::string after = {};
};

std::vector<PassCase> read_cases(const Pass& pass) {
  const fs::path folder = fs::path(FORGE_UNIT_TESTS) / "compiler" / "passes";
  std::istringstream lines(read_file(folder / (std::string(pass.name) + ".txt")));
  std::vector<PassCase> cases;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("== ")) {
      cases.push_back({line.substr(3)});
    } else if (line.starts_with("@ ")) {
      cases.back().options.push_back(line.substr(2));
    } else if (line.starts_with("-- ")) {
      cases.back().outcome = line.substr(3);
    } else {
      (cases.back().outcome.empty() ? cases.back().before : cases.back().after) += line + '\n';
    }
  }
  return cases;
}

constexpr size_t kMessageStart = std::string_view("fails with ").size();

struct Setup {
  Graph graph;
  std::vector<const Pass*> passes;
  Options options = {};
};

void apply_option(Setup& setup, const std::string& option) {
  if (option.starts_with("first ")) {
    find_pass(option.substr(option.find(' ') + 1)).run(setup.graph, setup.options);
  } else if (option.starts_with("then ")) {
    setup.passes.push_back(&find_pass(option.substr(option.find(' ') + 1)));
  } else if (option == "optimize size") {
    setup.options.goal = Goal::size;
  } else if (option == "weights fp16") {
    setup.options.weights = Weights::f16;
  } else if (option == "weights int8") {
    setup.options.weights = Weights::i8;
  } else if (option == "weights int4") {
    setup.options.weights = Weights::i4;
  } else if (option == "precision fp16") {
    setup.options.precision = Precision::f16;
  } else if (option == "training-ops strip") {
    setup.graph.training_ops = TrainingOps::strip;
  } else {
    FAIL("unknown option " << option);
  }
}

std::string text_of(const Graph& graph) {
  return print_graph(graph, {.max_elements = 8, .shows_origins = false});
}

void check_case(const Pass& pass, const PassCase& given) {
  Setup setup{parse_graph(given.before), {&pass}};
  if (&pass > &find_pass("simplify")) simplify(setup.graph);
  for (const std::string& option : given.options) apply_option(setup, option);
  const std::string before = text_of(setup.graph);
  const auto run = [&] {
    for (const Pass* each : setup.passes) each->run(setup.graph, setup.options);
  };

  if (given.outcome.starts_with("fails with ")) {
    CHECK_THROWS_WITH(run(), Catch::Contains(given.outcome.substr(kMessageStart)));
    return;
  }
  const log::Recording warnings;
  run();
  if (given.outcome.starts_with("warns with ")) {
    CHECK_THAT(join(warnings.lines(), "\n"), Catch::Contains(given.outcome.substr(kMessageStart)));
    return;
  }
  CHECK(warnings.lines().empty());
  REQUIRE((given.outcome == "becomes" || given.outcome == "is unchanged"));
  const std::string after = text_of(setup.graph);
  CHECK(after == (given.outcome == "becomes" ? text_of(parse_graph(given.after)) : before));
  CHECK((after == before) == (given.outcome == "is unchanged"));
}

}  // namespace

TEST_CASE("each pass rewrites its cases, and leaves its near misses alone") {
  for (const Pass& pass : pipeline()) {
    DYNAMIC_SECTION(pass.name) {
      const std::vector<PassCase> cases = read_cases(pass);
      const auto near_misses = std::ranges::count(cases, "is unchanged", &PassCase::outcome);
      CHECK(near_misses > 0);
      CHECK(near_misses < std::ssize(cases));
      for (const PassCase& each : cases) {
        DYNAMIC_SECTION(each.name) {
          check_case(pass, each);
        }
      }
    }
  }
}

}  // namespace forge::compiler
