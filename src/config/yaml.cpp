#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <sstream>

#include "config/node.h"
#include "support/files.h"
#include "support/text.h"

namespace forge::config {
namespace {

// Aliases can make a short file endless or huge.
constexpr int kMaxYamlDepth = 16;
constexpr int kMaxValues = 20'000;
constexpr size_t kMaxYamlBytes = 1'000'000;

class Reader {
 public:
  explicit Reader(std::string file) : file_(std::move(file)) {}

  std::string place(const YAML::Mark& mark) const {
    return fmt::format("{}:{}", file_, std::max(mark.line, 0) + 1);
  }

  Node read(const YAML::Node& node, int depth) {
    Node result;
    result.place = place(node.Mark());
    bytes_ += node.Scalar().size();
    if (depth > kMaxYamlDepth || ++count_ > kMaxValues || bytes_ > kMaxYamlBytes) {
      refuse(result.place, "the settings are nested too deeply, or are too many",
             "look for an alias (*name) that repeats itself");
    }
    const std::string& tag = node.Tag();
    result.replaces = tag == "!replace";
    if (!result.replaces && tag.size() > 1 && tag[0] == '!') {
      refuse(result.place, fmt::format("unknown tag '{}'", tag),
             known_names_hint(tag, {"!replace"}));
    }

    if (node.IsMap()) {
      read_entries(node, depth, result);
    } else if (node.IsSequence()) {
      result.kind = Node::Kind::list;
      for (const YAML::Node& item : node) result.items.push_back(read(item, depth + 1));
    } else {
      result.kind = node.IsNull() ? Node::Kind::nothing : Node::Kind::text;
      result.text = node.Scalar();
    }
    return result;
  }

 private:
  void read_entries(const YAML::Node& node, int depth, Node& map) {
    for (const auto& entry : node) {
      Node value = read(entry.second, depth + 1);
      value.key = entry.first.Scalar();
      bytes_ += value.key.size();
      value.place = place(entry.first.Mark());
      if (const Node* first = map.find(value.key)) {
        refuse(value.place, fmt::format("the key '{}' is given twice", value.key),
               "the first is at " + first->place);
      }
      map.items.push_back(std::move(value));
    }
  }

  std::string file_;
  int count_ = 0;
  size_t bytes_ = 0;
};

// YAML counts a lone CR as a line's end, but yaml-cpp does not. It reads UTF-16 itself, in which a
// byte 13 may be half of another character.
std::string with_newlines(const std::string& text) {
  if (text.find('\0') != std::string::npos) return text;
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

// At a token that can start no value, such as a comma, yaml-cpp gives empty documents for ever.
class StallDetector : public YAML::EventHandler {
 public:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark mark) override {
    if (mark.pos == last_start_) throw YAML::ParserException(mark, "no value can start like this");
    last_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

std::vector<YAML::Node> load_documents(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (StallDetector detector; parser.HandleNextDocument(detector);) {
  }
  return YAML::LoadAll(text);
}

}  // namespace

std::string yaml_scalar(const std::string& text) {
  YAML::Emitter out;
  // In a list, so that it is quoted wherever it might stand.
  out << YAML::Flow << YAML::BeginSeq << text << YAML::EndSeq;
  return {out.c_str() + 1, out.size() - 2};
}

std::string read_settings_file(const fs::path& path) {
  if (fs::is_regular_file(path) && fs::file_size(path) > kMaxYamlBytes) {
    refuse(path.string(), "settings take at most 1 MB; is this the right file?");
  }
  return read_file(path);
}

Node parse_yaml(const std::string& text, const std::string& file) {
  Reader reader(file);
  std::vector<Node> documents;
  try {
    for (const YAML::Node& node : load_documents(with_newlines(text))) {
      if (!node.IsNull()) documents.push_back(reader.read(node, 0));
    }
  } catch (const YAML::Exception& error) {
    const bool has_no_break_space = text.find("\xC2\xA0") != std::string::npos;
    refuse(reader.place(error.mark), "not valid YAML: " + error.msg,
           has_no_break_space
               ? "the file has no-break spaces, as from a web page; type plain ones"
               : "indent with spaces, and quote text that holds ': ', ' #' or brackets");
  }
  if (documents.empty()) refuse(file, "the file has no settings");
  if (documents.size() > 1) {
    refuse(documents[1].place, "a second YAML document starts here", "give each its own file");
  }
  if (documents[0].kind != Node::Kind::map) {
    refuse(documents[0].place, "expected lines of the form 'key: value'");
  }
  return documents[0];
}

}  // namespace forge::config
