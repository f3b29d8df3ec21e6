#include "calibration/charts/axis.h"
#include "calibration/charts/colour.h"
#include "calibration/charts/flat.h"
#include "calibration/charts/lens.h"
#include "calibration/charts/photographs.h"
#include "calibration/charts/target.h"
#include "cli/command.h"
#include "core/base/files.h"
#include "core/image/write.h"

namespace milkink {
namespace {

struct Arguments {
  std::vector<fs::path> photographs, darks;
  fs::path chart, output = "calibration.toml", target = "board.pdf";
  std::optional<ivec2> corners;
  double square_mm = Board().square_mm;
  bool plain = false, old_chart = false;

  Board board() const { return {corners.value_or(Board().corners), square_mm}; }
};

std::vector<std::string> names(const std::vector<fs::path>& paths) { return {paths.begin(), paths.end()}; }

/// What the file holds already, to be kept.
Calibration open_output(const fs::path& path) {
  if (extension_of(path) != ".toml") throw UsageError("{}: end the name with .toml.", path);
  return fs::exists(path) ? read_calibration(path) : Calibration();
}

/// Writes the picture of each part that was measured, and then the calibration.
Summary save(Summary summary, const fs::path& path, const Calibration& calibration,
             const std::vector<std::pair<std::string, Image>>& pictures) {
  std::vector<fs::path> written;
  for (const auto& [part, picture] : pictures) {
    written.push_back(fs::path(path).replace_extension(part + ".jpg"));
    write_image(written.back(), picture);
    summary.say("Picture: {}", written.back());
  }
  write_calibration(path, calibration);
  return summary.set("calibration", path.string()).set("pictures", names(written)).say("Calibration: {}", path);
}

Summary describe(const BoardViews& views) {
  Summary summary;
  summary.set("size_px", std::vector<double>{1.0 * views.size_px.x, 1.0 * views.size_px.y})
      .set("no_board", names(views.missed));
  summary.say("The board shows in {} of {} photographs.", views.found.size(), views.found.size() + views.missed.size());
  return summary;
}

Summary run_target(const Arguments& arguments) {
  const Board board = arguments.board();
  const Target target = lay_out_target(board, !arguments.plain);
  write_target(arguments.target, target);
  return Summary()
      .set("target", arguments.target.string())
      .set("page_mm", std::vector{target.page_mm.x, target.page_mm.y})
      .set("board", fmt::format("{}x{}", board.corners.x, board.corners.y))
      .set("square_mm", board.square_mm)
      .say("Board: {} ({})", arguments.target,
           target.paper.empty() ? fmt::format("{:g} by {:g} mm", target.page_mm.x, target.page_mm.y) : target.paper)
      .say("Print it at 100%, check its line with a ruler, and glue it to something flat.");
}

Summary run_lens(const Arguments& arguments) {
  Calibration calibration = open_output(arguments.output);
  const BoardViews views = find_boards(list_photographs(arguments.photographs), arguments.board(), kLeastLensViews);
  const LensFit fit = fit_lens(views);
  const Lens& lens = fit.calibration.lens;
  calibration.lens = fit.calibration;
  Summary summary = describe(views);
  summary.set("focal_px", lens.focal_px)
      .set("focal_sigma_px", fit.focal_sigma_px)
      .set("centre_px", std::vector{lens.centre_px.x, lens.centre_px.y})
      .set("pixel_convention", "the first pixel's centre is (0.5, 0.5): subtract 0.5 from centre_px for OpenCV's")
      .set("distortion", std::vector<double>(lens.distortion.begin(), lens.distortion.end()))
      .set("rms_px", fit.calibration.rms_px)
      .set("coverage", fit.coverage)
      .set("used", names(fit.used))
      .set("view_rms_px", fit.view_rms_px)
      .set("rejected", names(fit.rejected));
  for (const fs::path& path : views.missed) summary.say("{}: left out, since no board was found.", path);
  for (const fs::path& path : fit.rejected) summary.say("{}: left out, since it fits far worse than the rest.", path);
  summary.say("Focal length {:.1f} ± {:.1f} px, centre ({:.1f}, {:.1f}), residual {:.3f} px RMS.", lens.focal_px,
              fit.focal_sigma_px, lens.centre_px.x, lens.centre_px.y, fit.calibration.rms_px);
  if (fit.coverage < 0.5) {
    summary.say("The corners span only {:.0f}% of the frame. Add photographs with the board near its edges.",
                100 * fit.coverage);
  }
  if (calibration.axis) summary.say("The axis was fitted with the lens as it was: run 'calibrate axis' again.");
  return save(summary, arguments.output, calibration, {{"lens", fit.picture}});
}

Summary run_axis(const Arguments& arguments) {
  Calibration calibration = open_output(arguments.output);
  if (!calibration.lens) {
    throw Error("{}: has no lens, which the axis needs. First run: milkink calibrate lens PHOTOGRAPHS -o {}",
                arguments.output, arguments.output);
  }
  const std::vector<fs::path> photographs = list_photographs(arguments.photographs);
  check_calibration_fits(calibration, common_size(photographs), arguments.output);
  const BoardViews views = find_boards(photographs, arguments.board(), kLeastAxisViews);
  const AxisFit fit = fit_axis(views, calibration.lens->lens);
  const AxisCalibration& axis = calibration.axis.emplace(fit.calibration);
  Summary summary = describe(views);
  summary.set("distance_mm", axis.distance_mm)
      .set("pitch_deg", axis.pitch_deg)
      .set("yaw_deg", axis.yaw_deg)
      .set("roll_deg", axis.roll_deg)
      .set("rms_px", axis.rms_px)
      .set("angles_deg", fit.angles_deg)
      .set("step_scatter_deg", fit.step_scatter_deg)
      .say("The camera is {:.1f} mm from the axis: pitch {:.2f}°, yaw {:.2f}°, roll {:.2f}°. Residual {:.3f} px RMS.",
           axis.distance_mm, axis.pitch_deg, axis.yaw_deg, axis.roll_deg, axis.rms_px);
  if (fit.step_deg) {
    summary.set("step_deg", *fit.step_deg)
        .say("The table steps by {:.3f}°, even to {:.3f}°.", *fit.step_deg, fit.step_scatter_deg);
  } else {
    summary.say("The table's steps were not even.");
  }
  return save(summary, arguments.output, calibration, {{"axis", fit.picture}});
}

Summary run_colour(const Arguments& arguments) {
  Calibration calibration = open_output(arguments.output);
  const std::vector<fs::path> photographs = list_photographs({arguments.chart});
  if (photographs.size() > 1) {
    throw UsageError("{}: holds {} photographs. Name the one of the chart.", arguments.chart, photographs.size());
  }
  check_calibration_fits({.flat = calibration.flat, .dark = calibration.dark}, common_size(photographs),
                         arguments.output);
  const ColourFit fit = fit_colour(photographs[0], chart_reference(arguments.old_chart), calibration);
  calibration.colour = fit.calibration;
  std::vector<double> matrix, clipped;
  for (int i = 0; i < 9; ++i) matrix.push_back(fit.calibration.true_from_seen[i % 3][i / 3]);
  for (const int patch : fit.clipped) clipped.push_back(patch + 1);
  Summary summary;
  summary.set("mean_delta_e", fit.calibration.mean_delta_e)
      .set("max_delta_e", fit.max_delta_e)
      .set("mean_delta_e_before", fit.mean_delta_e_before)
      .set("delta_e_formula", "CIEDE2000")
      .set("patch_delta_e", fit.delta_e)
      .set("clipped_patches", clipped)
      .set("matrix", matrix)
      .say("ΔE2000 over {} patches: mean {:.2f}, worst {:.2f}. With white balance alone the mean is {:.2f}.",
           kChartPatches - clipped.size(), fit.calibration.mean_delta_e, fit.max_delta_e, fit.mean_delta_e_before);
  for (const double patch : clipped) summary.say("Patch {:.0f} is clipped, and was left out.", patch);
  return save(summary, arguments.output, calibration, {{"colour", fit.picture}});
}

Summary run_flat(const Arguments& arguments) {
  if (arguments.photographs.empty() && arguments.darks.empty()) {
    throw UsageError("Name photographs of an even white, or --dark ones, or both.");
  }
  Calibration calibration = open_output(arguments.output);
  Summary summary;
  std::vector<std::pair<std::string, Image>> pictures;
  if (!arguments.darks.empty()) {
    const DarkFit fit = fit_dark(list_photographs(arguments.darks));
    calibration.dark = fit.dark;
    pictures.emplace_back("dark", fit.picture);
    summary.set("dark_level", fit.mean_level)
        .set("hot_pixels", std::ssize(fit.dark.hot_pixels))
        .set("dark_residual", fit.residual)
        .say("The dark level is {:.3f}% of white, with {} hot pixels. Residual {:.3f}% RMS.", 100 * fit.mean_level,
             fit.dark.hot_pixels.size(), 100 * fit.residual);
  }
  if (!arguments.photographs.empty()) {
    const std::vector<fs::path> photographs = list_photographs(arguments.photographs);
    check_calibration_fits({.dark = calibration.dark}, common_size(photographs), arguments.output);
    const FlatFit fit = fit_flat(photographs, calibration.dark);
    calibration.flat = fit.flat;
    pictures.emplace_back("flat", fit.picture);
    summary.set("least_response", fit.least_response)
        .set("unevenness", fit.unevenness)
        .set("residual", fit.residual)
        .say("The field falls to {:.0f}% of its centre. Unevenness {:.2f}% RMS, residual {:.2f}%.",
             100 * fit.least_response, 100 * fit.unevenness, 100 * fit.residual);
  }
  if (calibration.colour) summary.say("The colour matrix was fitted without this: run 'calibrate colour' again.");
  return save(summary, arguments.output, calibration, pictures);
}

}  // namespace

Command calibrate_command() {
  const auto a = std::make_shared<Arguments>();
  const Option boards{"PHOTOGRAPHS", &a->photographs, "Photographs of the board, or folders of them", true};
  const Option corners{.name = "--board",
                       .value = &a->corners,
                       .help = "The board's inner corners, one fewer than its squares each way (default: 9x6)",
                       .least = 3,
                       .most = 100};
  const Option square{
      .name = "--square-mm", .value = &a->square_mm, .help = "The side of a square", .least = 0.5, .most = 500};
  const Option output{"-o,--output", &a->output, "The calibration file to add to (default: calibration.toml)"};
  return {.name = "calibrate",
          .about = "Measure the lens, the turntable's axis, colour and flat field",
          .example = "milkink calibrate lens boards/ -o calibration.toml",
          .subcommands = {
              {"target",
               "Make a board to print at true size",
               "milkink calibrate target -o board.pdf",
               {{"-o,--output", &a->target, "A .pdf, .svg or .png file (default: board.pdf)"},
                corners,
                square,
                {"--plain", &a->plain, "A checkerboard without ChArUco markers"}},
               [a] { return run_target(*a); }},
              {"lens",
               "Fit focal length and distortion to photographs of a checkerboard or ChArUco board",
               "milkink calibrate lens boards/ --board 9x6 --square-mm 25 -o calibration.toml",
               {boards, corners, square, output},
               [a] { return run_lens(*a); }},
              {"axis",
               "Fit the turntable's axis to photographs of a board turning on it",
               "milkink calibrate axis turning/ --board 9x6 --square-mm 25 -o calibration.toml",
               {boards, corners, square, output},
               [a] { return run_axis(*a); }},
              {"colour",
               "Fit a colour matrix to a photograph of a ColorChecker",
               "milkink calibrate colour chart.dng -o calibration.toml",
               {{"PHOTOGRAPH", &a->chart, "The chart under the shoot's lamp", true},
                {"--old-chart", &a->old_chart, "The chart was made before November 2014"},
                output},
               [a] { return run_colour(*a); }},
              {"flat",
               "Measure the flat field and the dark frame",
               "milkink calibrate flat white/ --dark capped/ -o calibration.toml",
               {{"PHOTOGRAPHS", &a->photographs, "Photographs of an even white, or folders of them"},
                {"--dark", &a->darks, "Photographs with the lens capped, or folders of them"},
                output},
               [a] { return run_flat(*a); }},
          }};
}

}  // namespace milkink
