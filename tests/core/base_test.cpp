#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/base/toml.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

using testing::ElementsAre, testing::HasSubstr;

TEST(Text, NamesSortAsPeopleCount) {
  std::vector<std::string> names = {"a_10", "A_5", "a_005b", "a_100", "a", "b_1"};
  std::sort(names.begin(), names.end(), natural_less);
  EXPECT_THAT(names, ElementsAre("a", "A_5", "a_005b", "a_10", "a_100", "b_1"));
}

TEST(Text, EscapesAndEncodes) {
  EXPECT_EQ(escape_html("<a b='c'>&\""), "&#60;a b=&#39;c&#39;&#62;&#38;&#34;");
  EXPECT_EQ(to_base64("fooba"), "Zm9vYmE=");
  EXPECT_EQ(to_base64("foob"), "Zm9vYg==");
}

TEST(Parallel, OrderedStepsRunInOrder) {
  std::vector<int> seen;
  parallel_in_order(5, [&](int i) { return [&seen, i] { seen.push_back(i); }; });
  EXPECT_THAT(seen, ElementsAre(0, 1, 2, 3, 4));
}

TEST(Staged, FolderAppearsWholeOrNotAtAll) {
  const Scratch scratch;
  write_file(scratch / "out/old", "old");
  {
    const Staged abandoned(scratch / "out");
    write_file(abandoned.path() / "new", "new");
  }
  EXPECT_FALSE(fs::exists(scratch / "out/new"));
  {
    Staged staged(scratch / "out/");
    write_file(staged.path() / "new", "new");
    EXPECT_EQ(read_file(scratch / "out/old", 1), "old");
    staged.commit();
  }
  EXPECT_EQ(read_file(scratch / "out/new", 1), "new");
  EXPECT_FALSE(fs::exists(scratch / "out/old"));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(Toml, ReadsWhatWindowsEditorsSave) {
  const Toml file = Toml::parse("\xEF\xBB\xBF[Vessel]\r\nHeight_MM = 250\r\nprofile = 'a\\b.csv'\r\n", "d/s.toml");
  EXPECT_EQ(file.table("vessel").number("height_mm"), 250);
  EXPECT_EQ(file.table("vessel").path("profile"), "d/a/b.csv");
  EXPECT_EQ(error_of([&] { file.reject_unknown_keys(); }), "");
}

TEST(Toml, ErrorsNameFileLineAndKey) {
  const Toml file = Toml::parse("[vessel]\nior = 9\nhieght_mm = 250\n", "s.toml");
  EXPECT_THAT(error_of([&] { file.table("vessel").number("ior", 1, 4); }), HasSubstr("s.toml:2: vessel.ior: is 9"));
  EXPECT_FALSE(file.table("vessel").number("height_mm"));
  EXPECT_EQ(error_of([&] { file.reject_unknown_keys(); }),
            "s.toml:3: vessel.hieght_mm: unknown key. Did you mean height_mm?");
}

TEST(Toml, DeepNestingIsRefused) {
  std::string dotted = "a";
  for (int i = 0; i < 200000; ++i) dotted += ".a";
  EXPECT_THAT(error_of([&] { Toml::parse(dotted + " = 1", "s.toml"); }), HasSubstr("nested"));
  EXPECT_THAT(error_of([&] { Toml::parse("a = " + std::string(200000, '['), "s.toml"); }), HasSubstr("nested"));
}

TEST(Toml, QuotedTextReadsBack) {
  const std::string text = "a \"vase\"\\\n[x]\té";
  EXPECT_EQ(Toml::parse("name = " + toml_quote(text), "s.toml").text("name"), text);
}

}  // namespace
}  // namespace milkink
