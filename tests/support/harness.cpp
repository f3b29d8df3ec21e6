#include "tests/support/harness.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"

namespace milkink {

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "milkink-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("{}: cannot be made.", name);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path source_dir() { return MILKINK_SOURCE_DIR; }

fs::path milkink_program() { return fs::path(MILKINK_BINARY_DIR) / "milkink"; }

fs::path shared_data(const fs::path& name) { return source_dir().parent_path() / "shared/data" / name; }

Outcome run_program(const std::vector<std::string>& words) {
  const Scratch scratch;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (scratch / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (scratch / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = const_cast<char*>(words[i].c_str());
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw Error("{}: cannot be started.", words[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(scratch / "out", 64),
          read_file(scratch / "err", 64)};
}

Outcome run_milkink(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), milkink_program());
  return run_program(arguments);
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace milkink
