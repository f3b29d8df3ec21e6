#include "preview/realtime/window/panel.h"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "preview/realtime/window/controls.h"
#include "preview/scene/scene_file.h"
#include "preview/scene/studio.h"

namespace milkink {
namespace {

constexpr ImGuiSliderFlags kClamped = ImGuiSliderFlags_AlwaysClamp;
constexpr ImGuiSliderFlags kLogarithmic = kClamped | ImGuiSliderFlags_Logarithmic;

template <class Enum>
bool choose(const char* label, Enum& value, const std::vector<std::string>& names) {
  const Enum before = value;
  const auto now = static_cast<size_t>(value);
  if (ImGui::BeginCombo(label, now < names.size() ? names[now].c_str() : "")) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (ImGui::Selectable(names[i].c_str(), i == now)) value = static_cast<Enum>(i);
    }
    ImGui::EndCombo();
  }
  return value != before;
}

bool slide(const char* label, float& value, float least, float most, const char* format = "%.2f",
           ImGuiSliderFlags flags = kClamped) {
  return ImGui::SliderFloat(label, &value, least, most, format, flags);
}

/// Users count from 1.
void choose_number(const char* label, int& index, size_t count) {
  int number = index + 1;
  if (count > 1 && ImGui::SliderInt(label, &number, 1, static_cast<int>(count), "%d", kClamped)) index = number - 1;
}

void view_section(Session& session) {
  PreviewSettings& settings = session.settings;
  choose("Show", settings.show, kShowNames);
  if (is_map(settings.show)) ImGui::Checkbox("Flat", &settings.flat);
  choose("Glass", settings.glass, kGlassModeNames);
  if (Wipe wipe = settings.wipe; choose("Wipe", wipe, kWipeNames)) session.set_wipe(wipe);
  if (float ev = session.scene().camera.exposure_ev; slide("Exposure", ev, -8, 8, "%+.1f stops"))
    session.set_exposure(ev);
  if (session.scene().objects.empty() && settings.show != Show::kOcclusion) return;
  choose("Occlusion", settings.occlusion, kOcclusionNames);
  const float usual_mm = usual_occlusion_mm(session.scene());
  float radius_mm = settings.occlusion_mm > 0 ? settings.occlusion_mm : usual_mm;
  if (slide("Radius", radius_mm, usual_mm / 30, usual_mm * 4, "%.1f mm", kLogarithmic))
    settings.occlusion_mm = radius_mm;
}

bool vessel_section(Session& session) {
  choose_number("Vessel##number", session.settings.vessel, session.scene().vessels.size());
  Vessel& vessel = session.scene().vessels[session.settings.vessel];
  const Material& material = *vessel.material;
  bool changed = slide("Turn", vessel.placement.rotation_deg.y, -180, 180, "%.0f deg");
  if (!material.opaque) {
    changed |= slide("Index", vessel.ior, 1, 2.5F);
    // A profile that is the whole wall has its own thickness.
    float wall_mm = vessel.wall_mm.value_or(material.wall_mm);
    const auto thickest_mm = static_cast<float>(material.outer.max_radius_mm() / 3);
    if (material.outer.points().back().x > 1e-3 && slide("Wall", wall_mm, thickest_mm / 50, thickest_mm, "%.1f mm")) {
      session.set_wall(wall_mm);
    }
    if (float gloss = 1 - vessel.roughness; slide("Gloss", gloss, 0, 1)) vessel.roughness = 1 - gloss, changed = true;
    changed |= slide("Backlight", vessel.backlight, 0, 1);
  }
  changed |= choose("Filling", vessel.filling, kFillingNames);
  if (vessel.filling != Filling::kEmpty) changed |= slide("Level", vessel.fill, 0, 1);
  return changed;
}

bool light_section(Session& session) {
  Scene& scene = session.scene();
  if (int studio = -1; choose("Studio", studio, studio_names())) session.use_studio(studio_names()[studio]);
  bool changed = slide("Sky", scene.environment.strength, 0, 100, "%.2f", kLogarithmic);
  if (scene.environment.picture) changed |= slide("Sky turn", scene.environment.rotation_deg, -180, 180, "%.0f deg");
  if (scene.lights.empty()) return changed;
  session.light = std::min(session.light, static_cast<int>(scene.lights.size()) - 1);
  choose_number("Light##number", session.light, scene.lights.size());
  Light& light = scene.lights[session.light];
  changed |= slide("Strength", light.strength, 0, 1000, "%.3f", kLogarithmic);
  changed |= ImGui::ColorEdit3("Colour", &light.colour.x, ImGuiColorEditFlags_Float | ImGuiColorEditFlags_NoInputs);
  if (session.has_moving_lights()) ImGui::Checkbox("Moving", &session.playing);
  return changed;
}

void save_section(Session& session) {
  ImGui::InputText("Folder", &session.folder);
  if (ImGui::Button("PNG")) session.save_screenshot(".png");
  ImGui::SameLine();
  if (ImGui::Button("EXR")) session.save_screenshot(".exr");
  ImGui::SameLine();
  if (ImGui::Button("Scene")) session.save_scene();
  ImGui::SameLine();
  if (ImGui::Button("Render")) session.start_render(true);
  auto seconds = static_cast<float>(session.settings.render_s);
  if (slide("Render for", seconds, 1, 3600, "%.0f s", kLogarithmic)) session.settings.render_s = seconds;
}

void status_section(Session& session) {
  const PreviewFigures figures = session.renderer().figures();
  if (session.render() != nullptr && session.render()->running()) ImGui::ProgressBar(session.render()->progress());
  ImGui::TextDisabled("%s, %.1f M photons", session.renderer().settled() ? "Settled" : "Refining",
                      static_cast<double>(figures.photons) / 1e6);
  if (!session.message.empty()) ImGui::TextWrapped("%s", session.message.c_str());
}

void draw_handles(Session& session) {
  ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const auto ring = [&](vec2 place, ImU32 colour) {
    canvas.AddCircleFilled({place.x * size.x, place.y * size.y}, 0.55F * ImGui::GetFontSize(), IM_COL32(0, 0, 0, 160));
    canvas.AddCircleFilled({place.x * size.x, place.y * size.y}, 0.4F * ImGui::GetFontSize(), colour);
  };
  for (int i = 0; i < std::ssize(session.scene().lights); ++i) {
    if (const auto handle = handle_of(session, i))
      ring(*handle, i == session.light ? IM_COL32(255, 210, 90, 255) : IM_COL32_WHITE);
  }
  if (session.settings.wipe != Wipe::kNone && session.settings.show == Show::kPicture) {
    const float x = session.settings.wipe_at * size.x;
    canvas.AddLine({x, 0}, {x, size.y}, IM_COL32(255, 255, 255, 140));
    ring({session.settings.wipe_at, 0.5F}, IM_COL32_WHITE);
  }
}

}  // namespace

vec4 lay_out_panel(Session& session) {
  draw_handles(session);
  if (!session.panel_shown) return vec4(-1);
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const float em = ImGui::GetFontSize();
  ImGui::SetNextWindowPos({size.x - em / 2, em / 2}, ImGuiCond_Always, {1, 0});
  ImGui::SetNextWindowSizeConstraints({18 * em, 0}, {18 * em, std::max(size.y - em, em)});
  if (ImGui::Begin("milkink", nullptr, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove)) {
    ImGui::PushItemWidth(10.5F * em);
    if (ImGui::ArrowButton("previous", ImGuiDir_Left)) session.step(-1);
    ImGui::SameLine();
    if (ImGui::ArrowButton("next", ImGuiDir_Right)) session.step(1);
    ImGui::SameLine();
    ImGui::TextUnformatted(session.name().c_str());
    const auto section = [](const char* name, bool open) {
      return ImGui::CollapsingHeader(name, open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
    };
    if (section("View", true)) view_section(session);
    if (session.settings.vessel < std::ssize(session.scene().vessels) && section("Vessel", true) &&
        vessel_section(session)) {
      session.scene_changed();
    }
    if (section("Light", false) && light_section(session)) session.scene_changed();
    if (section("Save", true)) save_section(session);
    if (section("Keys", false)) ImGui::TextUnformatted(kControlsHelp);
    status_section(session);
    ImGui::PopItemWidth();
  }
  const vec2 low(ImGui::GetWindowPos().x, ImGui::GetWindowPos().y);
  const vec2 high = low + vec2(ImGui::GetWindowWidth(), ImGui::GetWindowHeight());
  ImGui::End();
  return vec4(low, high) / vec4(size.x, size.y, size.x, size.y);
}

}  // namespace milkink
