#pragma once

#include <string>
#include <vector>

namespace milkink {

enum class GlassMode { kTraced, kCubeMap };
enum class OcclusionMode { kNone, kSphere, kHemisphere, kHorizon };
/// The lit scene, one of the vessels' maps, or the ambient occlusion.
enum class Show { kPicture, kDiffuse, kTransmission, kReflection, kOcclusion };
enum class Wipe { kNone, kPhotograph, kRender };

/// What the command line and the panel call each value of these enums, in their order.
inline const std::vector<std::string> kGlassModeNames = {"traced", "cubemap"};
inline const std::vector<std::string> kOcclusionNames = {"none", "sphere", "hemisphere", "horizon"};
inline const std::vector<std::string> kShowNames = {"picture", "diffuse", "transmission", "reflection", "occlusion"};
inline const std::vector<std::string> kWipeNames = {"none", "photograph", "render"};

constexpr bool is_map(Show show) { return show != Show::kPicture && show != Show::kOcclusion; }

/// How the preview draws a scene. None of it is stored in a scene file.
struct PreviewSettings {
  GlassMode glass = GlassMode::kTraced;
  OcclusionMode occlusion = OcclusionMode::kHorizon;
  /// How far occlusion reaches, or 0 for a quarter of the scene's size.
  float occlusion_mm = 0;
  Show show = Show::kPicture;
  /// A map is laid out flat, and not shown on the vessel.
  bool flat = false;
  /// The vessel whose map or photograph is shown.
  int vessel = 0;
  Wipe wipe = Wipe::kNone;
  /// The share of the width, from the left, that the preview keeps.
  float wipe_at = 0.5F;
  /// The passes that a settled picture averages.
  int passes = 16;
  /// In millions.
  double photons = 3;
  /// How long the offline render takes.
  double render_s = 10;
  /// For everything on the graphics card. Maps, shadows and cube maps lose resolution to stay inside it.
  int memory_mb = 512;
  /// Where moving lights are.
  double time_s = 0;

  bool operator==(const PreviewSettings&) const = default;
};

}  // namespace milkink
