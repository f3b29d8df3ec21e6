#include "mapbuild/verify.h"

#include "cli/command.h"
#include "core/image/write.h"

namespace milkink {
namespace {

struct Arguments {
  fs::path shoot, material, picture;
  std::optional<double> limit;
};

Summary run(const Arguments& arguments) {
  const fs::path picture = arguments.picture.empty() ? arguments.material / "verify.png" : arguments.picture;
  check_image_destination(picture);
  const Verification verification = verify_material(arguments.shoot, arguments.material);
  write_image(picture, verification.picture);

  Summary summary;
  summary.set("mean_delta_e", verification.mean_delta_e).set("picture", picture.string());
  for (const PassComparison& pass : verification.passes) {
    summary.set(pass.name + "_mean_delta_e", pass.mean_delta_e).set(pass.name + "_p95_delta_e", pass.p95_delta_e);
    summary.say("{}: mean ΔE2000 {:.2f}, and 95% of pixels are within {:.2f}", pass.name, pass.mean_delta_e,
                pass.p95_delta_e);
  }
  summary.say("Photograph, render and difference, side by side: {}", picture);
  summary.failed = arguments.limit && verification.mean_delta_e > *arguments.limit;
  if (summary.failed)
    summary.say("The mean of {:.2f} is over the limit of {}.", verification.mean_delta_e, *arguments.limit);
  return summary;
}

}  // namespace

Command verify_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {"verify",
          "Render a shoot again from its material, and compare it with the photographs",
          "milkink verify shoots/vase materials/vase",
          {{"SHOOT", &arguments->shoot, "The shoot", true},
           {"MATERIAL", &arguments->material, "The material that was built from it", true},
           {"-o,--output", &arguments->picture, "The side-by-side picture (default: MATERIAL/verify.png)"},
           {"--max-delta-e", &arguments->limit, "Fail if the mean CIEDE2000 difference is over this", false, 0, 100}},
          [arguments] { return run(*arguments); }};
}

}  // namespace milkink
