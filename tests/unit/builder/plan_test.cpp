// The parts of the builder that need no compiler. tests/e2e has those that do.
#include "builder/engine/plan.h"

#include <catch2/catch.hpp>

#include "builder/link/runtime_sources.h"
#include "support/error.h"
#include "support/scratch.h"

namespace forge::builder {
namespace {

using Catch::Contains;

TEST_CASE("a library's sources are the core, the chosen ones, and those beside their headers") {
  CHECK(included_headers("#include \"runtime/microkernels/dispatch.h\"\n")
            .contains("runtime/platform/cpu_features.h"));
  const std::set<std::string> core = needed_sources({});
  CHECK_FALSE(core.contains("runtime/microkernels/vector_math.cpp"));
  const std::set<std::string> arithmetic =
      needed_sources({"runtime/kernels/elementwise/arithmetic.cpp"});
  CHECK(arithmetic.contains("runtime/microkernels/vector_math.cpp"));
  CHECK(std::ranges::includes(arithmetic, core));
}

TEST_CASE("a microkernel's source has the copies that its header declares") {
  using Sets = std::set<std::string>;
  CHECK(declared_copies("\n// FORGE_MICROKERNEL(a, (avx512), int)\n"
                        "FORGE_MICROKERNEL(b,\n  (avx512_vnni,\n i8mm), void (*f)(int))\n"
                        "FORGE_MICROKERNEL(c, (avx2), int)") ==
        Sets{"avx2", "avx512_vnni", "i8mm"});
  CHECK(copies_of("runtime/microkernels/gemm.cpp") == Sets{"avx2", "avx512"});
  CHECK(copies_of("runtime/api.cpp").empty());
}

// Steps that join their inputs, and note in a journal that they ran.
class JournalledSteps {
 public:
  JournalledSteps() { write_file(journal_, ""); }

  Artifact add(Plan& plan, const std::string& name, const std::vector<Artifact>& inputs,
               const std::string& ending = "true") const {
    const std::string script = "echo $0 >>\"$1\"; out=$2; shift 2; cat \"$@\" >\"$out\"; " + ending;
    Words words = {"sh", "-c", script, name, journal_.string(), std::string(Step::kOutput)};
    for (const Artifact& input : inputs) words.push_back(input.path);
    return plan.add_step({"make " + name, words, inputs, name});
  }

  std::string take_journal() const {
    std::string lines = read_file(journal_);
    write_file(journal_, "");
    return lines;
  }

  // Returns the output of two steps in a row.
  std::string build(const std::string& first, const std::string& second,
                    const std::string& ending = "true") const {
    const Workspace own = workspace;  // opens the cache anew, as another run of forge would
    Plan plan(own);
    const Artifact inner = add(plan, "inner", {plan.add_file("first.txt", first)});
    const Artifact outer = add(plan, "outer", {inner, plan.add_data(data_of(second))}, ending);
    plan.build({outer});
    return read_file(plan.cached_path(outer));
  }

  const ScratchFolder root;
  const Workspace workspace = {Registry(), root.path(), root.path() / "a $b: #c'é", "", 1};

 private:
  fs::path journal_ = root.path() / "journal";
};

TEST_CASE_METHOD(JournalledSteps, "only the steps whose inputs changed run again") {
  CHECK(build("a", "b") == "ab");
  CHECK(take_journal() == "inner\nouter\n");
  CHECK(build("a", "b") == "ab");
  CHECK(take_journal().empty());
  CHECK(build("a", "c") == "ac");
  CHECK(take_journal() == "outer\n");
  CHECK(build("d", "c") == "dc");
  CHECK(take_journal() == "inner\nouter\n");
  CHECK(fs::is_empty(workspace.cache / "work"));
}

TEST_CASE_METHOD(JournalledSteps,
                 "a failed step shows its output, and only the finished ones are cached") {
  const std::string failure = "echo $((6 * 7)); false";
  CHECK_THROWS_WITH(build("a", "b", failure),
                    Contains("cannot make outer") && Contains("sh -c") && Contains("42"));
  CHECK(take_journal() == "inner\nouter\n");
  CHECK_THROWS_AS(build("a", "b", failure), Error);
  CHECK(take_journal() == "outer\n");
  CHECK_THROWS_WITH(build("a", "b", "rm \"$out\""), Contains("wrote nothing"));
}

TEST_CASE_METHOD(JournalledSteps,
                 "a step that two others share runs once, and an unneeded one never") {
  Plan plan(workspace);
  const Artifact file = plan.add_file("file", "text");
  add(plan, "unneeded", {file});
  const Artifact left = add(plan, "left", {add(plan, "shared", {file})});
  const Artifact right = add(plan, "right", {add(plan, "shared", {file}), left});
  plan.build({left, right});
  CHECK(take_journal() == "shared\nleft\nright\n");
}

TEST_CASE_METHOD(JournalledSteps, "data is not made unless a step reads it") {
  CHECK(build("a", "b") == "ab");
  Data data = data_of("b");
  data.bytes = []() -> std::string_view { throw std::logic_error("made in vain"); };
  Plan plan(workspace);
  const Artifact inner = add(plan, "inner", {plan.add_file("first.txt", "a")});
  CHECK_NOTHROW(plan.build({add(plan, "outer", {inner, plan.add_data(data)})}));

  const Artifact wrapped = add(plan, "wrapped", {plan.add_data(data_of("b"), "<", ">")});
  plan.build({wrapped});
  CHECK(read_file(plan.cached_path(wrapped)) == "<b>");
}

TEST_CASE_METHOD(JournalledSteps, "steps of one run see their own variables and no other's") {
  Plan plan(workspace);
  const auto print = [&](const std::string& name, const Environment& environment) {
    return plan.add_step({.description = name,
                          .command = {"sh", "-c", "printf %s \"$A-$B\" >\"$0\"", "<output>"},
                          .inputs = {},
                          .output_name = name,
                          .environment = environment});
  };
  const std::vector goals = {print("first", {{"A", "1 $x"}, {"B", "2"}}),
                             print("second", {{"A", "3"}}), print("third", {})};
  plan.build(goals);
  CHECK(read_file(plan.cached_path(goals[0])) == "1 $x-2");
  CHECK(read_file(plan.cached_path(goals[1])) == "3-");
  CHECK(read_file(plan.cached_path(goals[2])) == "-");
}

TEST_CASE_METHOD(JournalledSteps, "a key depends on what an input is, and not on where it is") {
  Plan plan(workspace);
  const std::string key = add(plan, "copy", {{"k1", "/here/sources"}}).key;
  CHECK(add(plan, "copy", {{"k1", "/there/sources"}}).key == key);
  CHECK(add(plan, "copy", {{"k2", "/here/sources"}}).key != key);
}

}  // namespace
}  // namespace forge::builder
