#pragma once

#include <gmock/gmock.h>

#include <utility>

#include "tests/support/fakes/fake_rig.h"

namespace milkink::fakes {

using testing::HasSubstr;

inline std::vector<std::string> milk_pass(int frames, const std::vector<std::string>& more = {"--no-checks"}) {
  std::vector<std::string> words = {"--pass", "milk", "--yes", "--frames", std::to_string(frames)};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Every frame is there once, and its journal angle is the true one.
inline void expect_true_pass(const FakeRig& rig, int frames, double tolerance_deg = 0.002, const char* pass = "milk") {
  const Audit audit = audit_pass(rig.shoot(), pass, frames);
  EXPECT_THAT(audit.problems, testing::IsEmpty());
  EXPECT_LE(audit.worst_error_deg, tolerance_deg);
  EXPECT_LE(audit.worst_spacing_deg, tolerance_deg + 1.01 / rig.mechanism.steps_per_deg());
}

/// Runs a milk pass, and does `mishap` at the first shutter command after three frames are saved.
inline Outcome capture_with(FakeRig& rig, int frames, FakeRig::AtShutter mishap,
                            const std::vector<std::string>& more = {"--no-checks"}) {
  return rig.capture(milk_pass(frames, more), "", [&](pid_t pid) {
    if (mishap && rig.files_saved() >= 3) std::exchange(mishap, nullptr)(pid);
  });
}

}  // namespace milkink::fakes

#define ASSERT_DONE(call)                  \
  do {                                     \
    const milkink::Outcome done = (call);  \
    ASSERT_EQ(done.status, 0) << done.err; \
  } while (false)

#define EXPECT_FAILS(call, words)                       \
  do {                                                  \
    const milkink::Outcome failed = (call);             \
    EXPECT_EQ(failed.status, 1) << failed.err;          \
    EXPECT_THAT(failed.err, testing::HasSubstr(words)); \
  } while (false)
