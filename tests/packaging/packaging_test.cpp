#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::HasSubstr;

TEST(Install, PutsAWorkingProgramAndItsReferenceUnderThePrefix) {
  const Scratch scratch;
  const fs::path prefix = scratch / "a prefix";
  // Naming the component leaves the manifest of a real installation alone.
  const Outcome install = run_program(
      {MILKINK_CMAKE, "--install", milkink_program().parent_path(), "--prefix", prefix, "--component", "Unspecified"});
  ASSERT_EQ(install.status, 0) << install.err;
  EXPECT_EQ(run_program({prefix / "bin/milkink", "--version"}).out, "milkink " MILKINK_VERSION "\n");
  EXPECT_THAT(run_program({"zcat", prefix / "share/man/man1/milkink.1.gz"}).out,
              HasSubstr(".SS \\&milkink calibrate lens"));
  EXPECT_THAT(read_file(prefix / "share/bash-completion/completions/milkink", 1), HasSubstr("complete -F"));
  EXPECT_THAT(read_file(prefix / "share/zsh/site-functions/_milkink", 1), testing::StartsWith("#compdef milkink\n"));
  EXPECT_TRUE(fs::exists(prefix / "share/doc/milkink/docs/installing.md"));
}

TEST(Reference, HasEveryOptionOfTheHelp) {
  std::string manual = run_milkink({"manual"}).out;
  std::erase(manual, '\\');
  const std::string zsh = run_milkink({"completion", "zsh"}).out;
  int options = 0;
  for (const Outcome& help : {run_milkink({"export", "--help"}), run_milkink({"calibrate", "flat", "--help"})}) {
    for (std::string_view word : split(help.out, ' ')) {
      if (!word.starts_with("--")) continue;
      word = trim(word, "\n,.");
      EXPECT_THAT(manual, HasSubstr(std::string(word)));
      EXPECT_THAT(zsh, HasSubstr(std::string(word)));
      ++options;
    }
  }
  EXPECT_GT(options, 8);
}

TEST(Reference, BashCompletesCommandsOptionsChoicesAndFiles) {
  const Scratch scratch;
  write_file(scratch / "script", run_milkink({"completion", "bash"}).out);
  const auto offered = [&](const std::vector<std::string>& typed) {
    std::vector<std::string> call = {"bash", "-c", R"(source "$0"; compopt() { echo -n FILES; }
      COMP_WORDS=(milkink "$@") COMP_CWORD=$#
      _milkink milkink "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}")",
                                     scratch / "script"};
    call.insert(call.end(), typed.begin(), typed.end());
    return run_program(call).out;
  };
  EXPECT_EQ(offered({"exp"}), "export");
  EXPECT_EQ(offered({"calibrate", ""}), "target lens axis colour flat");
  EXPECT_EQ(offered({"calibrate", "lens", "render", "--sq"}), "--square-mm");
  EXPECT_EQ(offered({"export", "vase", "--pass", ""}), "milk ink");
  EXPECT_EQ(offered({"export", "vase", "--pass", "=", "i"}), "ink");
  EXPECT_EQ(offered({"export", "--dpi", ""}), "");
  EXPECT_EQ(offered({"export", "--fan", ""}), "FILES");
  EXPECT_EQ(offered({"calibrate", "target", "-o", ""}), "FILES");
}

}  // namespace
}  // namespace milkink
