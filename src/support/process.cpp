#include "support/process.h"

#include <fmt/format.h>
#include <uv.h>

#include <array>
#include <csignal>

#include "support/error.h"
#include "support/host.h"
#include "support/interrupt.h"
#include "support/log.h"

namespace forge {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM};

// One of a child's two outputs.
struct Stream {
  uv_pipe_t pipe{};
  std::array<char, 16384> buffer{};
  std::string text;
  std::function<void(std::string_view)> on_line;
  size_t line_start = 0;

  void append(size_t count) {
    text.append(buffer.data(), count);
    if (!on_line) return;
    for (size_t end = 0; (end = text.find('\n', line_start)) != std::string::npos;) {
      std::string_view line = std::string_view(text).substr(line_start, end - line_start);
      if (line.ends_with('\r')) line.remove_suffix(1);
      on_line(line);
      line_start = end + 1;
    }
  }

  uv_stream_t* handle() { return reinterpret_cast<uv_stream_t*>(&pipe); }

  uv_stdio_container_t open(uv_loop_t* loop) {
    uv_pipe_init(loop, &pipe, 0);
    pipe.data = this;
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): libuv's flags combine
    return {static_cast<uv_stdio_flags>(UV_CREATE_PIPE | UV_WRITABLE_PIPE), {handle()}};
  }

  void start_reading() {
    const auto lend_buffer = [](uv_handle_t* from, size_t, uv_buf_t* lent) {
      auto& own = static_cast<Stream*>(from->data)->buffer;
      *lent = uv_buf_init(own.data(), own.size());
    };
    uv_read_start(handle(), lend_buffer, [](uv_stream_t* from, ssize_t count, const uv_buf_t*) {
      if (count > 0) static_cast<Stream*>(from->data)->append(count);
      if (count < 0) uv_read_stop(from);
    });
  }
};

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The file that a child reads as its standard input, if any.
class Input {
 public:
  explicit Input(const fs::path& path) {
    if (path.empty()) return;
    uv_fs_t request;
    file_ = uv_fs_open(nullptr, &request, path.string().c_str(), UV_FS_O_RDONLY, 0, nullptr);
    uv_fs_req_cleanup(&request);
    if (file_ >= 0) return;
    throw Error(Fault::tool, fmt::format("cannot read {}: {}", path.string(), uv_strerror(file_)));
  }

  ~Input() {
    if (file_ < 0) return;
    uv_fs_t request;
    uv_fs_close(nullptr, &request, file_, nullptr);
    uv_fs_req_cleanup(&request);
  }

  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  uv_stdio_container_t container() const {
    return {file_ < 0 ? UV_IGNORE : UV_INHERIT_FD, {.fd = file_}};
  }

 private:
  uv_file file_ = -1;
};

class Child {
 public:
  Child() {
    if (const int status = uv_loop_init(&loop_); status != 0) {
      throw Error(Fault::tool, fmt::format("cannot start programs: {}", uv_strerror(status)));
    }
    loop_.data = this;
  }

  ~Child() {
    uv_walk(&loop_, [](uv_handle_t* handle, void*) { uv_close(handle, nullptr); }, nullptr);
    uv_run(&loop_, UV_RUN_DEFAULT);
    uv_loop_close(&loop_);
  }

  ProcessResult run(const Command& command) {
    forward_signals();
    if (const int status = spawn(command); status != 0) {
      throw Error(Fault::tool,
                  fmt::format("cannot run {}: {}", command.arguments[0], uv_strerror(status)));
    }
    out_.on_line = command.on_line;
    out_.start_reading();
    err_.start_reading();
    uv_run(&loop_, UV_RUN_DEFAULT);
    if (interrupted_) throw_interrupted();
    return {status_, signal_, std::move(out_.text), std::move(err_.text)};
  }

 private:
  // Waiting for the child and then unwinding leaves no orphan and no scratch folder behind.
  void forward_signals() {
    const auto forward = [](uv_signal_t* watcher, int number) {
      auto* self = static_cast<Child*>(watcher->loop->data);
      self->interrupted_ = true;
      if (uv_is_active(reinterpret_cast<uv_handle_t*>(&self->process_)) != 0) {
        uv_process_kill(&self->process_, number);
      }
    };
    for (size_t i = 0; i < kStopSignals.size(); ++i) {
      uv_signal_init(&loop_, &watchers_[i]);
      uv_signal_start(&watchers_[i], forward, kStopSignals[i]);
      uv_unref(reinterpret_cast<uv_handle_t*>(&watchers_[i]));
    }
  }

  int spawn(const Command& command) {
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> variables;
    for (const auto& [name, value] : command.environment.value_or(Environment{})) {
      variables.push_back(fmt::format("{}={}", name, value));
    }
    std::vector<char*> argv = null_terminated(arguments);
    std::vector<char*> envp = null_terminated(variables);
    const std::string folder = command.folder.string();
    const Input input(command.input);
    std::array stdio = {input.container(), out_.open(&loop_), err_.open(&loop_)};

    uv_process_options_t options{};
    options.file = argv[0];
    options.args = argv.data();
    options.env = command.environment ? envp.data() : nullptr;
    options.cwd = folder.empty() ? nullptr : folder.c_str();
    options.stdio = stdio.data();
    options.stdio_count = stdio.size();
    options.exit_cb = [](uv_process_t* process, int64_t status, int signal) {
      auto* self = static_cast<Child*>(process->loop->data);
      self->status_ = static_cast<int>(status);
      self->signal_ = signal;
    };
    return uv_spawn(&loop_, &process_, &options);
  }

  uv_loop_t loop_{};
  uv_process_t process_{};
  std::array<uv_signal_t, kStopSignals.size()> watchers_{};
  Stream out_;
  Stream err_;
  int status_ = 0;
  int signal_ = 0;
  bool interrupted_ = false;
};

bool is_program(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  constexpr auto kAnyone = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
  if (host::os() == "windows") return fs::is_regular_file(status);
  return fs::is_regular_file(status) && (status.permissions() & kAnyone) != fs::perms::none;
}

// By the rules of CommandLineToArgvW: backslashes are special only before a quote.
std::string windows_quoted(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\"") == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

}  // namespace

std::string ProcessResult::ending() const {
  return signal != 0 ? fmt::format("signal {}", signal) : fmt::format("exit status {}", status);
}

ProcessResult run_process(const Command& command) {
  log::detail(command_line(command.arguments));
  return Child().run(command);
}

ProcessResult run_or_throw(const Command& command, std::string_view purpose) {
  ProcessResult result = run_process(command);
  if (result.ok()) return result;
  std::string words = command_line(command.arguments) + '\n' + result.out + result.err;
  words.erase(words.find_last_not_of("\r\n") + 1);
  throw Error(Fault::tool, fmt::format("cannot {} ({})", purpose, result.ending()), words);
}

std::optional<fs::path> find_program(std::string_view name) {
  return find_program(name, host::folders_in_variable("PATH"));
}

std::optional<fs::path> find_program(std::string_view name, const std::vector<fs::path>& folders) {
  const fs::path file = host::program_file(name);
  if (file.has_parent_path()) {
    return is_program(file) ? std::optional(fs::absolute(file)) : std::nullopt;
  }
  for (const fs::path& folder : folders) {
    if (is_program(folder / file)) return fs::absolute(folder / file);
  }
  return std::nullopt;
}

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

std::string command_line(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    if (!line.empty()) line += ' ';
    line += host::os() == "windows" ? windows_quoted(argument) : shell_quoted(argument);
  }
  return line;
}

}  // namespace forge
