// What capture reads: its journal, rig files, and what controllers and the camera's process say.

#include <gmock/gmock.h>
#include <sys/socket.h>

#include <fstream>
#include <thread>

#include "capture/drivers/descriptor.h"
#include "capture/drivers/messages.h"
#include "capture/drivers/replies.h"
#include "capture/numbers.h"
#include "capture/plan.h"
#include "core/base/files.h"
#include "core/formats/profile_csv.h"
#include "tests/support/harness.h"

namespace milkink::capture {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::Pair;

TEST(Journal, ACrashAtAnyByteLosesOnlyTheRecordInHand) {
  const Scratch shoot;
  {
    JournalWriter writer(shoot.path());
    writer.begin_pass("milk", {.frames = 4, .settings = {{"iso", "\"1\n00"}}});
    for (int i = 0; i < 2; ++i) writer.add_frame("milk", {i, 90.0 * i, {{.path = "a.jpg", .exposure_s = 0.5}}});
  }
  const std::string whole = read_file(shoot / "journal.jsonl", 1);
  for (size_t length = 0; length <= whole.size(); length += 7) {
    std::ofstream(shoot / "journal.jsonl") << whole.substr(0, length);
    JournalWriter(shoot.path()).begin_pass("ink", {.frames = 8});
    const long lines = std::count(whole.begin(), whole.begin() + static_cast<long>(length), '\n');
    ASSERT_EQ(std::ssize(read_journal_frames(shoot.path(), "milk")), std::max(lines - 2, 0L));
    ASSERT_EQ(read_journal(shoot.path()).passes["ink"].plan.frames, 8);
  }
}

TEST(Journal, NamesTheLineThatItCannotRead) {
  const Scratch shoot;
  const auto problem = [&](const std::string& text) {
    write_file(shoot / "journal.jsonl", text + "\n");
    return error_of([&] { read_journal(shoot.path()); });
  };
  EXPECT_THAT(problem(R"({"record":"journal","format":2})"), HasSubstr("newer milkink"));
  EXPECT_THAT(problem("\n" + std::string(100000, '[')), HasSubstr("journal.jsonl:2"));
  EXPECT_THAT(problem(R"({"record":"frame","pass":"milk","index":0,"table_deg":0,"files":[{"name":"../x.jpg"}]})"),
              HasSubstr("outside"));
}

TEST(Journal, RefusesNumbersAndNamesThatNoShootHas) {
  const std::string good =
      R"({"record":"pass","pass":"ink","frames":9,"stops":[0],"settings":{}})"
      "\n"
      R"({"record":"frame","pass":"ink","index":1,"table_deg":40,"files":[{"name":"a","stops":2,"bytes":5,"sha256":""}]})";
  ASSERT_EQ(parse_journal(good, "shoot").passes["ink"].frames[1].table_deg, 40);
  const std::vector<std::pair<std::string, std::string>> slips = {{":9", ":1e114"},
                                                                  {":9", ":4294967305"},
                                                                  {"[0]", "[2000]"},
                                                                  {":1,", ":1.5,"},
                                                                  {":40", ":1e300"},
                                                                  {":2,", ":-2000,"},
                                                                  {":5", ":-1"},
                                                                  {R"("a")", R"("..")"},
                                                                  {R"("a")", R"("")"},
                                                                  {R"("a")", R"("a\u0000b")"},
                                                                  {"{}", "{}" + std::string(70000, ' ')}};
  for (const auto& [from, to] : slips) {
    const std::string text = std::string(good).replace(good.find(from), from.size(), to);
    EXPECT_THAT(error_of([&] { parse_journal(text, "shoot"); }), HasSubstr("cannot be read")) << to.substr(0, 20);
  }
}

TEST(Journal, NeverWritesWhatItCouldNotRead) {
  const Scratch shoot;
  JournalWriter writer(shoot.path());
  writer.begin_pass("milk", {.frames = 4});
  writer.add_frame("milk", {0, 0, {{.path = "a.jpg", .exposure_s = 0.5, .f_number = INFINITY, .iso = 0}}});
  EXPECT_THROW(writer.add_frame("milk", {1, NAN, {{.path = "b.jpg"}}}), Error);
  EXPECT_THAT(read_journal_frames(shoot.path(), "milk"),
              ElementsAre(JournalFrame{0, 0, {{.path = shoot / "milk/a.jpg", .exposure_s = 0.5}}}));
}

TEST(ProfileFile, RefusesACurveWithNoNormalOrNoLength) {
  EXPECT_THAT(error_of([] { parse_profile("r_mm,y_mm\n45,0\n45,80\n45,0\n", "p.csv"); }), HasSubstr("straight back"));
  EXPECT_THAT(error_of([] { parse_profile("r_mm,y_mm\n45,0\n45,1e-8\n", "p.csv"); }), HasSubstr("two different"));
}

TEST(RigFile, EverySampleReadsAndPlans) {
  int samples = 0;
  for (const auto& entry : fs::directory_iterator(source_dir() / "datasets/rigs")) {
    EXPECT_EQ(plan_capture({}, read_rig(entry.path()), {}).size(), 2) << entry.path();
    ++samples;
  }
  EXPECT_GE(samples, 4);
}

TEST(RigFile, NamesWhatIsWrong) {
  const Scratch scratch;
  const auto problem = [&](const std::string& camera, const std::string& gantry) {
    write_file(scratch / "rig.toml",
               "[camera]\ndriver = 'gphoto2'\n" + camera + "\n[gantry]\ndriver = 'grbl'\n" + gantry);
    return error_of([&] { read_rig(scratch / "rig.toml"); });
  };
  EXPECT_EQ(problem("", "port = 'p'\naxes = {table = 'A'}"), "");
  EXPECT_THAT(problem("", "port = 'p'\naxes.table = {units_per_turn = 1, speed_deg_s = 3}"), HasSubstr("slower than"));
  EXPECT_THAT(problem("", ""), HasSubstr("gantry.port"));
  EXPECT_THAT(problem("brackets = [1, 2]", "port = 'p'"), HasSubstr("rig.toml:3: camera.brackets"));
  EXPECT_THAT(problem("", "port = 'p'\nsetle_s = 1"), HasSubstr("Did you mean settle_s"));
  EXPECT_THAT(problem("", "port = 'p'\naxes.lamp = {letter = 'Y'}"), HasSubstr("min_deg"));
  EXPECT_THAT(problem("", "port = 'p'\naxes.lamp = {letter = 'X', min_deg = 0, max_deg = 9}"),
              HasSubstr("another axis"));
}

TEST(Numbers, SettingsAsCamerasWriteThem) {
  EXPECT_EQ(setting_number("1/4"), 0.25);
  EXPECT_EQ(setting_number("0.2500s"), 0.25);
  EXPECT_EQ(setting_number("f/5.6"), 5.6);
  for (const char* text : {"", "bulb", "inf", "nan", "1/0", "-1", "1/2/3", "1e300/1e-300"}) {
    EXPECT_FALSE(setting_number(text)) << text;
  }
}

TEST(Replies, AGarbledStatusTellsNothing) {
  GrblReport report;
  ASSERT_TRUE(report.take_status("<Run|MPos:12.375,-4.000,0.000|FS:900,0>"));
  for (const char* line : {"<Idle|MPos:1#.375,-4.000,0.000>", "<Idle|MPos:nan,0,0>", "<Idle|FS:0,0>", "<Id>", "<>"}) {
    EXPECT_FALSE(report.take_status(line)) << line;
  }
  EXPECT_EQ(report.state(), "Run");
  EXPECT_THAT(report.position(), ElementsAre(12.375, -4, 0));
}

TEST(Replies, WorkCoordinatesAwaitTheirOffset) {
  GrblReport report;
  report.take_status("<Idle|WPos:1.000,2.000|FS:0,0>");
  EXPECT_FALSE(report.units_of('X'));
  report.take_status("<Idle|WPos:1.000,2.000|FS:0,0|WCO:-1.000,0.500>");
  report.take_status("<Idle|WPos:1.000,3.000|FS:0,0>");
  EXPECT_THAT(report.position(), ElementsAre(0, 3.5));
}

TEST(Replies, OnlyRotaryAxesEscapeInches) {
  GrblReport report;
  report.take_setting("$13=1");
  report.take_status("<Idle|MPos:1.0000,0,0,1.0000,1.000>");
  EXPECT_EQ(report.units_of('X'), 25.4);
  EXPECT_EQ(report.units_of('A'), 1);
  report.take_setting("$376=2");  // grblHAL: B is rotary, and A is not
  EXPECT_EQ(report.units_of('A'), 25.4);
  EXPECT_EQ(report.units_of('B'), 1);
}

TEST(Replies, MarlinsNumbersAreFinite) {
  const auto position = marlin_position("X:12.50 Y:nan Z:inf E:0.00 Count X:111 Y:0x10 Z:-2");
  ASSERT_TRUE(position);
  EXPECT_THAT(position->units, ElementsAre(Pair('X', 12.5)));
  EXPECT_THAT(position->steps, ElementsAre(Pair('X', 111), Pair('Z', -2)));
  EXPECT_THAT(marlin_gearing("echo:  M92 X8.89 Y0.00 E500.00"), ElementsAre(Pair('X', 8.89)));
  EXPECT_THAT(marlin_gearing("echo:Unknown command: \"M92\""), IsEmpty());
}

TEST(Messages, AnyBytesComeThroughAndAWrongHeaderIsNoMessage) {
  const auto received = [](const std::function<void(int)>& send) {
    std::array<int, 2> ends{};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    const std::jthread sender([&] { send(Descriptor(ends[1])); });
    return read_message(Descriptor(ends[0]));
  };
  const Message picture = {"ok", "", std::string(700000, '\0') + "end"};
  EXPECT_TRUE(received([&](int socket) { write_message(socket, picture); }) == picture);
  for (const auto& header : std::vector<std::vector<size_t>>{{0}, {1UL << 50}, {1, 1UL << 50}, {1, ~0UL}}) {
    EXPECT_FALSE(received([&](int socket) { EXPECT_GT(write(socket, header.data(), 8 * header.size()), 0); }));
  }
}

}  // namespace
}  // namespace milkink::capture
