#include "cli/options/synonyms.h"

namespace forge::cli {

std::string as_choice(const std::string& text, const Words& choices) {
  static const std::map<std::string, Words> kSynonyms = {
      {"fp32", {"float32", "f32", "float", "single"}},
      {"fp16", {"float16", "f16", "half"}},
      {"int8", {"i8"}},
      {"int4", {"i4"}},
      {"crop", {"center-crop", "centre-crop"}},
      {"letterbox", {"pad"}},
      {"strip", {"remove"}},
      {"clear", {"clean"}},
      {"aar", {"android"}},
      {"jar", {"java"}},
      {"npm", {"javascript", "js", "web"}},
      {"wheel", {"python", "whl"}},
      {"xcframework", {"swift"}},
      {"msvc", {"visual-studio", "vs"}},
      {"powershell", {"pwsh"}},
  };
  if (contains(choices, text)) return text;
  const std::string plain = replace_all(lower_case(text), "_", "-");
  for (const std::string& choice : choices) {
    const auto synonyms = kSynonyms.find(choice);
    if (choice == plain || (synonyms != kSynonyms.end() && contains(synonyms->second, plain)))
      return choice;
  }
  return text;
}

}  // namespace forge::cli
