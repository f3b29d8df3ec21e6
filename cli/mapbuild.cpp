#include <cstdio>

#include "cli/command.h"
#include "mapbuild/batch.h"

namespace milkink {
namespace {

struct Arguments {
  std::vector<fs::path> shoots;
  fs::path out;
  std::string recipe = "physical", shard;
  BuildOptions options;
};

Summary& describe(Summary& summary, const fs::path& material, const BuildResult& result) {
  summary.set("material", material.string()).set("status", result.skipped ? "up to date" : "built");
  if (result.skipped) return summary;
  summary.set("width", result.size.x).set("height", result.size.y).set("relative", result.relative);
  for (const Measurement& value : result.findings.values) summary.set(value.key, value.value);
  return summary.set("notes", result.findings.notes);
}

Summary build_one(const Arguments& arguments) {
  const BuildResult result = build_material(arguments.shoots[0], arguments.out, arguments.options);
  Summary summary;
  describe(summary, arguments.out, result);
  if (result.skipped) return summary.say("{} is up to date. Add --force to build it again.", arguments.out);
  for (const std::string& text : result.findings.notes) summary.say("{}", text);
  return summary.say("Built {}, with maps of {}x{}. See {}.", arguments.out, result.size.x, result.size.y,
                     arguments.out / "report.html");
}

/// The shard's number from 0, and how many there are.
std::pair<size_t, size_t> parse_shard(const std::string& text) {
  int number = 1, count = 1;
  char more = 0;
  if (!text.empty() &&
      (std::sscanf(text.c_str(), "%9d/%9d%c", &number, &count, &more) != 2 || number < 1 || number > count)) {
    throw UsageError("--shard: write it as I/N, with I from 1 to N, not \"{}\".", text);
  }
  return {number - 1, count};
}

Summary build_many(const Arguments& arguments) {
  if (arguments.options.height_mm)
    throw UsageError("--height-mm: is for one vessel. In a batch, put height_mm in each shoot.toml.");
  const auto [shard, shards] = parse_shard(arguments.shard);
  const std::vector<BatchItem> all = plan_batch(arguments.shoots, arguments.out);
  std::vector<BatchItem> ours;
  for (size_t i = shard; i < all.size(); i += shards) ours.push_back(all[i]);

  std::vector<Summary> shoots;
  long built = 0, skipped = 0, failed = 0;
  for (const BatchOutcome& outcome : build_batch(ours, arguments.out, arguments.options)) {
    Summary& entry = shoots.emplace_back().set("shoot", outcome.item.shoot.string());
    if (outcome.error.empty()) describe(entry, outcome.item.material, outcome.result);
    if (!outcome.error.empty()) entry.set("status", "failed").set("error", outcome.error);
    ++(!outcome.error.empty() ? failed : outcome.result.skipped ? skipped : built);
  }
  Summary summary;
  summary.failed = failed > 0;
  summary.set("built", built)
      .set("skipped", skipped)
      .set("failed", failed)
      .set("index", (arguments.out / "index.html").string())
      .set("shoots", shoots);
  return summary.say("{} built, {} up to date, {} failed. See {}.", built, skipped, failed,
                     arguments.out / "index.html");
}

}  // namespace

Command mapbuild_command() {
  const auto arguments = std::make_shared<Arguments>();
  BuildOptions& options = arguments->options;
  return {
      "mapbuild",
      "Build a material from a shoot, or one from each of many",
      "milkink mapbuild shoots/vase -o materials/vase",
      {{"SHOOT", &arguments->shoots, "A folder with milk/ and ink/, a folder of frames, a video, or a folder of those",
        true},
       {"-o,--output", &arguments->out, "The material's folder; with several shoots, the folder that holds them", true},
       choice("--recipe", arguments->recipe, "How rollouts become maps", {"physical", "classic"}),
       {"--height-mm", &options.height_mm, "The vessel's height, which sets its size (default: from shoot.toml)", false,
        1, 10000},
       {"--width", &options.width, "The maps' width in texels (default: the camera's own resolution)", false, 8, 32000},
       {"--height", &options.height, "The maps' height in texels (default: square texels at the widest row)", false, 2,
        32000},
       {"--seam-deg", &options.seam_deg, "Where the maps are cut, to the right of the first frame's centre", false,
        -360, 360},
       {"--draft", &options.draft, "A quick look: small maps from at most 96 frames a pass"},
       {"--every-frame", &options.every_frame, "Decode even frames of glass that are under half a degree apart"},
       {"--force", &options.force, "Build even what is up to date"},
       {"--shard", &arguments->shard, "I/N: build only the Ith of N shares of a batch, counting from 1"}},
      [arguments] {
        arguments->options.recipe = arguments->recipe == "classic" ? Recipe::kClassic : Recipe::kPhysical;
        return is_batch(arguments->shoots) || !arguments->shard.empty() ? build_many(*arguments)
                                                                        : build_one(*arguments);
      }};
}

}  // namespace milkink
