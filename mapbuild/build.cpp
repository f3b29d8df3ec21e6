#include "mapbuild/build.h"

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/image/write.h"
#include "mapbuild/destination.h"
#include "mapbuild/measure.h"
#include "mapbuild/recipe.h"
#include "mapbuild/report.h"
#include "mapbuild/unwrap.h"

namespace milkink {
namespace {

constexpr double kMostMegatexels = 400;
constexpr int kDraftWidth = 1024, kMostColumns = 32000;
constexpr int kCoveragePixels = 2048;

Layout choose_layout(const MeasuredShoot& measured, const BuildOptions& options) {
  const Rig& rig = measured.fit.rig;
  const int native =
      std::clamp(static_cast<int>(survey_columns(rig) * measured.fit.survey.reduction), 16, kMostColumns);
  Layout layout =
      make_layout(rig.wall, measured.layer,
                  options.width.value_or(options.draft ? std::min(native, kDraftWidth) : native), options.height);
  if (1e-6 * layout.columns * layout.rows() > kMostMegatexels || layout.rows() > kMostColumns) {
    throw Error("Maps of {}x{} are past the limit of {} million texels. The camera resolves a --width of {}.",
                layout.columns, layout.rows(), kMostMegatexels, native);
  }
  layout.first_angle = first_column_angle(rig, options.seam_deg, layout.columns);
  return layout;
}

std::vector<Rollout> unwrap_passes(const Shoot& shoot, MeasuredShoot& measured, const Layout& layout,
                                   const BuildOptions& options) {
  std::vector<Rollout> rollouts;
  for (const int pass : measured.roles) {
    std::vector<int>& dropped = measured.fit.dropped[pass];
    rollouts.push_back(unwrap({shoot, measured.fit, pass, layout, measured.lightings[pass],
                               measured.balance.scales[pass], options.every_frame, options.draft},
                              dropped));
    if (dropped.empty()) continue;
    measured.fit.findings.notes.push_back(
        fmt::format("{} does not match its neighbours, and is left out{}.", shoot.passes[pass].frame_name(dropped[0]),
                    dropped.size() > 1 ? fmt::format(" with {} other frames", dropped.size() - 1) : ""));
  }
  return rollouts;
}

/// The worse of the passes at each texel, with a note of how much was not seen well.
Image coverage_of(const std::vector<Rollout>& rollouts, Findings& findings) {
  const ImageRows first = rollouts.front().coverage(), last = rollouts.back().coverage();
  std::vector<ivec2> counts(first.size.y, ivec2(0));
  const auto read = [&](int y, vec3* row) {
    std::vector<vec3> other(first.size.x);
    first.read(y, row);
    last.read(y, other.data());
    for (int x = 0; x < first.size.x; ++x) {
      row[x] = glm::min(row[x], other[x]);
      counts[y] += ivec2(row[x].r == 0, row[x].r == 0.5F);
    }
  };
  Image coverage = reduced_copy({first.size, read}, kCoveragePixels);
  dvec2 percent(0);
  for (const ivec2 count : counts) percent += 100.0 * dvec2(count) / (1.0 * first.size.x * first.size.y);
  findings.values.push_back({"unseen_percent", "Texels that no frame saw", percent.x, "measured"});
  findings.values.push_back({"doubtful_percent", "Texels seen only clipped or in a highlight", percent.y, "measured"});
  if (percent.x > 3)
    findings.notes.push_back(
        fmt::format("No frame sees {:.0f}% of the layer, which is black in coverage.png and has a plain colour. Frame "
                    "the whole vessel, from level with its middle.",
                    percent.x));
  if (percent.y > 2)
    findings.notes.push_back(
        fmt::format("{:.0f}% of the layer is clipped or in a highlight in every frame, and is grey in coverage.png. "
                    "Expose less, or use a smaller lamp.",
                    percent.y));
  return coverage;
}

/// Ten numbers: the eye, a point that it looks at, its up, and its vertical field of view in degrees.
std::string describe_camera(const Camera& camera, ivec2 size) {
  const dvec3 eye = camera.eye, target = eye + glm::length(eye) * ray_through(camera, dvec2(size) / 2.0),
              up = -camera.world_from_camera[1];
  return fmt::format("{:.3f} {:.3f} {:.3f} {:.3f} {:.3f} {:.3f} {:.6f} {:.6f} {:.6f} {:.4f}", eye.x, eye.y, eye.z,
                     target.x, target.y, target.z, up.x, up.y, up.z,
                     degrees(2 * std::atan(size.y / (2 * camera.lens.focal_px))));
}

Material describe_material(const Shoot& shoot, const MeasuredShoot& measured, const BuildOptions& options,
                           const BuildResult& result) {
  const Wall& wall = measured.fit.rig.wall;
  Material material{profile_of(wall.outer), shoot.opaque() ? profile_of(wall.outer) : measured.layer};
  material.opaque = shoot.opaque();
  material.wall_mm = shoot.opaque() ? 0 : wall.thickness_mm;
  material.ior = shoot.settings.vessel.ior.value_or(material.ior);
  material.made = {{"by", "milkink " MILKINK_VERSION},
                   {"recipe", name_of(options.recipe)},
                   {"brightness", result.relative ? "relative" : "absolute"},
                   {"scale", measured.fit.true_scale ? "measured" : "assumed"},
                   {"seam_deg", fmt::format("{}", options.seam_deg)},
                   {"size", fmt::format("{}x{}{}", result.size.x, result.size.y, options.draft ? " (draft)" : "")},
                   {"photograph", "first_frame.jpg"},
                   {"photograph_camera", describe_camera(camera_on_material(measured.fit.rig, measured.roles[0], 0,
                                                                            options.seam_deg, result.size.x),
                                                         measured.fit.survey.size())}};
  if (options.height_mm) material.made["height_mm"] = "given";
  return material;
}

}  // namespace

BuildResult build_material(const fs::path& shoot_path, const fs::path& folder, const BuildOptions& options) {
  check_destination(folder);
  const std::string print = fingerprint(list_shoot(shoot_path), options);
  std::optional<Material> previous = previous_material(folder);
  if (previous && previous->made["fingerprint"] == print && !options.force) return {.skipped = true};

  Shoot shoot = open_shoot(shoot_path);
  if (options.height_mm) shoot.settings.vessel.height_mm = options.height_mm;
  MeasuredShoot measured = measure_shoot(shoot);
  const Layout layout = choose_layout(measured, options);
  const std::vector<Rollout> rollouts = unwrap_passes(shoot, measured, layout, options);

  BuildResult result{.size = rollouts[0].size(),
                     .relative = !measured.balance.by_card || (!measured.lamp.given && !shoot.opaque())};
  Findings& findings = measured.fit.findings;
  for (Measurement& value : findings.values) {
    if (value.key == "height_mm" && options.height_mm) value.source = "--height-mm";
  }
  if (result.relative && !shoot.opaque()) {
    findings.notes.push_back(
        fmt::format("The maps' brightness is relative, since {}. Add it to shoot.toml for absolute values.",
                    measured.balance.by_card ? "the lamp's direction is estimated" : "no grey card is given"));
  }
  Material material = describe_material(shoot, measured, options, result);
  material.made["fingerprint"] = print;
  if (previous) material.backlight = previous->backlight;  // the user's own setting

  Staged staged(folder);
  Progress progress("Writing maps", 5);
  ReportPictures pictures{.coverage = coverage_of(rollouts, findings)};
  RecipeInputs inputs{measured.fit.rig,
                      layout,
                      measured.lamp,
                      measured.balance.by_card,
                      measured.milk_reflectance,
                      std::vector<SeenPass>(rollouts.size())};
  parallel_for(static_cast<int>(rollouts.size()), [&](int i) {
    const char* name = shoot.opaque() ? "rollout" : i == 0 ? "rollout_milk" : "rollout_ink";
    inputs.passes[i] = {rollouts[i].rows(), write_map(staged.path(), name, rollouts[i].rows()),
                        &measured.lightings[measured.roles[i]]};
  });
  progress.advance(2);
  pictures.maps = write_material(staged.path(), material, separate(inputs, options.recipe));
  for (SeenPass& pass : inputs.passes) pictures.rollouts.push_back(std::move(pass.reduced));
  write_image(staged.path() / "coverage.png", pictures.coverage);
  write_image(staged.path() / material.made["photograph"],
              light_of(measured.fit.survey.passes[measured.roles[0]].keys[0].pixels, 1));
  write_file(staged.path() / "report.html", report_page(shoot, measured, material, pictures));
  keep_users_files(folder, staged.path());
  staged.commit();
  result.findings = findings;
  return result;
}

}  // namespace milkink
