// protoc --cpp_out=FOLDER -IFOLDER FILE, and no other use. The real program's main would bring in
// the generators of six more languages, which take minutes to compile.

#include <google/protobuf/compiler/cpp/generator.h>
#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>

#include <fstream>
#include <iostream>
#include <list>
#include <string>
#include <utility>

namespace {

namespace pb = google::protobuf;

class ErrorPrinter : public pb::compiler::MultiFileErrorCollector {
 public:
  void AddError(const std::string& file, int line, int /*column*/,
                const std::string& message) override {
    std::cerr << file << ':' << line + 1 << ": " << message << '\n';
  }
};

class OutputFolder : public pb::compiler::GeneratorContext {
 public:
  explicit OutputFolder(std::string path) : path_(std::move(path)) {}

  pb::io::ZeroCopyOutputStream* Open(const std::string& name) override {
    return new pb::io::OstreamOutputStream(&files_.emplace_back(path_ + '/' + name));
  }

  bool flush() {
    for (std::ofstream& file : files_) {
      if (!file.flush()) return false;
    }
    return true;
  }

 private:
  std::string path_;
  std::list<std::ofstream> files_;
};

}  // namespace

int main(int argc, char** argv) {
  const std::string output_flag = "--cpp_out=";
  const std::string input_flag = "-I";
  if (argc != 4) {
    std::cerr << "usage: protoc --cpp_out=FOLDER -IFOLDER FILE\n";
    return 2;
  }
  pb::compiler::DiskSourceTree sources;
  sources.MapPath("", argv[2] + input_flag.size());
  ErrorPrinter errors;
  pb::compiler::Importer importer(&sources, &errors);
  const pb::FileDescriptor* file = importer.Import(argv[3]);
  if (file == nullptr) return 1;

  OutputFolder output(argv[1] + output_flag.size());
  std::string error = "cannot write the generated files";
  if (pb::compiler::cpp::CppGenerator().Generate(file, "", &output, &error) && output.flush()) {
    return 0;
  }
  std::cerr << error << '\n';
  return 1;
}
