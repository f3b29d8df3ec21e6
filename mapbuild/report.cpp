#include "mapbuild/report.h"

#include "calibration/angles.h"
#include "calibration/probes.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/image/resize.h"
#include "core/image/write.h"
#include "mapbuild/html.h"

namespace milkink {
namespace {

std::string image_tag(const Image& image, const std::string& description) {
  return fmt::format("<img alt='{}' src='data:image/jpeg;base64,{}'>", description,
                     to_base64(encode_image(shrink_to(image, 1000), ".jpg", {.jpeg_quality = 85})));
}

std::string maps_section(const ReportPictures& pictures, bool opaque) {
  std::vector<std::pair<std::string, const Image*>> shown = {{"Diffuse", &pictures.maps[0]}};
  if (opaque) {
    shown.emplace_back("Rollout", &pictures.rollouts[0]);
  } else {
    shown.insert(shown.end(), {{"Transmission", &pictures.maps[1]},
                               {"Reflection", &pictures.maps[2]},
                               {"Milk rollout", &pictures.rollouts[0]},
                               {"Ink rollout", &pictures.rollouts[1]}});
  }
  shown.emplace_back("Coverage: white was seen well, grey only clipped or in a highlight, black not at all",
                     &pictures.coverage);
  std::string html = "<h2>Maps</h2><div class=grid>\n";
  parallel_in_order(static_cast<int>(shown.size()), [&](int i) -> std::function<void()> {
    return [&, i, tag = image_tag(*shown[i].second, shown[i].first)] {
      html += fmt::format("<figure>{}<figcaption>{}</figcaption></figure>\n", tag, shown[i].first);
    };
  });
  return html + "</div>\n";
}

std::string profile_figure(const MeasuredShoot& measured) {
  const Rig& rig = measured.fit.rig;
  const int pass = measured.roles[0];
  const Camera camera = frame_camera(rig, pass, rig.passes[pass].poses[0]);
  const ivec2 size = measured.fit.survey.size();
  std::string lines;
  const auto draw = [&](const char* colour, const std::function<std::optional<dvec2>(double)>& point_at) {
    lines += fmt::format("<polyline fill=none stroke='{}' vector-effect=non-scaling-stroke points='", colour);
    for (int i = 0; i <= 150; ++i) {
      if (const auto pixel = point_at(i / 150.0)) lines += fmt::format("{:.1f},{:.1f} ", pixel->x, pixel->y);
    }
    lines += "'/>";
  };
  const RadiusCurve& outer = rig.wall.outer;
  const double front = std::atan2(camera.eye.x, camera.eye.z);
  for (const int side : {-1, 1}) {
    draw("#19e07a", [&](double t) {
      const auto probe = probe_at(camera, side_station(outer, t * outer.height_mm, side), size);
      return probe ? std::optional(probe->pixel) : std::nullopt;
    });
    const double y_mm = side < 0 ? 0 : outer.height_mm;
    draw("#19e07a", [&](double t) { return project(camera, revolve({outer.at(y_mm).radius_mm, y_mm}, kTurn * t)); });
    if (measured.roles.size() == 1) continue;
    draw("#ff4fd8", [&](double t) {
      return project(camera, revolve(measured.layer.point_at(t * measured.layer.length_mm()), front + side * kPi / 2));
    });
  }
  return fmt::format(
      "<figure><div class=over>{}<svg viewBox='0 0 {} {}'>{}</svg></div><figcaption>The outer profile (green){} over "
      "the first frame</figcaption></figure>\n",
      image_tag(light_of(measured.fit.survey.passes[pass].keys[0].pixels, 1), "The first frame"), size.x, size.y, lines,
      measured.roles.size() == 2 ? " and the layer (pink)" : "");
}

std::string values_table(const Findings& findings) {
  std::string html = "<table class=wide><tr><th>What<th class=number>Value<th class=number>Uncertainty<th>Source\n";
  for (const Measurement& value : findings.values) {
    const std::string_view ending = split(value.key, '_').back();
    const std::string_view unit = ending == "mm"        ? " mm"
                                  : ending == "px"      ? " px"
                                  : ending == "deg"     ? "°"
                                  : ending == "percent" ? "%"
                                                        : "";
    html += fmt::format("<tr><td>{}<td class=number>{:.2f}{}<td class=number>{}<td>{}\n", escape_html(value.label),
                        value.value, unit, value.deviation ? fmt::format("± {:.2g}{}", *value.deviation, unit) : "",
                        escape_html(value.source));
  }
  return html + "</table>\n";
}

std::string steadiness_section(const Shoot& shoot, const RigFit& fit) {
  std::vector<Series> flicker, wobble, stepping;
  for (size_t pass = 0; pass < shoot.passes.size(); ++pass) {
    const PassRig& fitted = fit.rig.passes[pass];
    const PassSurvey& surveyed = fit.survey.passes[pass];
    for (std::vector<Series>* plot : {&flicker, &wobble, &stepping}) plot->push_back({shoot.passes[pass].name});
    const double step = usual_step(surveyed, fitted);
    for (size_t key = 0; key < fitted.poses.size(); ++key) {
      const Pose& pose = fitted.poses[key];
      const int frame = surveyed.keys[key].index;
      const dvec2 seat_mm = fitted.seating.offset_mm + fitted.seating.lean * (fit.rig.wall.outer.height_mm / 2);
      flicker.back().points.emplace_back(frame + 1, 100 * (1 / pose.gain - 1));
      wobble.back().points.emplace_back(frame + 1, (turn_about_axis(pose.angle) * dvec3(seat_mm.x, 0, seat_mm.y)).x);
      stepping.back().points.emplace_back(
          frame + 1, degrees(pose.angle - fitted.poses[0].angle - step * (frame - surveyed.keys[0].index)));
    }
  }
  return "<h2>Steadiness</h2><div class=grid>\n" +
         html_plot("Flicker, in percent. It is evened out.", "frame", flicker, 2) +
         html_plot("Wobble of the vessel's middle, in millimetres. It is corrected.", "frame", wobble, 1) +
         html_plot("Angle off even steps, in degrees", "frame", stepping, 0.2) + "</div>\n";
}

}  // namespace

std::string report_page(const Shoot& shoot, const MeasuredShoot& measured, const Material& material,
                        const ReportPictures& pictures) {
  size_t frames = 0;
  for (const Pass& pass : shoot.passes) frames += pass.frames.size();
  std::string body = fmt::format(
      "<p class=soft>{} frames of {}x{} · maps of {} · {} recipe · {} brightness · {}</p>\n<h2>Advice</h2><ul>\n",
      frames, shoot.size_px().x, shoot.size_px().y, material.made.at("size"), material.made.at("recipe"),
      material.made.at("brightness"), material.made.at("by"));
  const Findings& findings = measured.fit.findings;
  for (const std::string& text : findings.notes) body += fmt::format("<li>{}</li>\n", escape_html(text));
  if (findings.notes.empty()) body += "<li>Nothing needs changing.</li>\n";
  body += "</ul>\n" + maps_section(pictures, shoot.opaque());
  body += "<h2>Rig and vessel</h2><div class=grid>\n" + profile_figure(measured) + values_table(findings) + "</div>\n";
  body += steadiness_section(shoot, measured.fit);
  return html_page(fs::canonical(shoot.path).filename().string(), body);
}

}  // namespace milkink
