#include "core/image/codecs/colour_space.h"

#include <lcms2.h>

#include <array>
#include <map>
#include <mutex>
#include <string>

namespace milkink {
namespace {

using Handle = std::shared_ptr<void>;

Handle own_profile(cmsHPROFILE profile) { return profile != nullptr ? Handle(profile, cmsCloseProfile) : nullptr; }

cmsToneCurve* named_curve(NamedSpace space) {
  if (space == NamedSpace::kLinear) return cmsBuildGamma(nullptr, 1);
  if (space == NamedSpace::kAdobeRgb) return cmsBuildGamma(nullptr, 563.0 / 256);
  if (space == NamedSpace::kHlg) {
    std::vector<float> light(4096);  // ITU-R BT.2100
    for (size_t i = 0; i < light.size(); ++i) {
      const float x = static_cast<float>(i) / 4095;
      light[i] = x <= 0.5F ? x * x / 3 : (std::exp((x - 0.55991073F) / 0.17883277F) + 0.28466892F) / 12;
    }
    return cmsBuildTabulatedToneCurveFloat(nullptr, light.size(), light.data());
  }
  const std::array srgb = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  return cmsBuildParametricToneCurve(nullptr, 4, srgb.data());
}

cmsCIExyYTRIPLE named_primaries(NamedSpace space) {
  switch (space) {
    case NamedSpace::kAdobeRgb:
      return {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
    case NamedSpace::kDisplayP3:
      return {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
    case NamedSpace::kRec2020:
    case NamedSpace::kHlg:
      return {{0.708, 0.292, 1}, {0.17, 0.797, 1}, {0.131, 0.046, 1}};
    default:
      return {{0.64, 0.33, 1}, {0.3, 0.6, 1}, {0.15, 0.06, 1}};
  }
}

Handle named_profile(NamedSpace space) {
  const cmsCIExyY d65 = {0.3127, 0.3290, 1};
  const cmsCIExyYTRIPLE primaries = named_primaries(space);
  cmsToneCurve* curve = named_curve(space);
  const std::array curves = {curve, curve, curve};
  Handle profile = own_profile(cmsCreateRGBProfile(&d65, &primaries, curves.data()));
  cmsFreeToneCurve(curve);
  return profile;
}

Handle transform_to_linear(const Handle& profile) {
  if (!profile || cmsGetColorSpace(profile.get()) != cmsSigRgbData) return nullptr;
  cmsHTRANSFORM transform = cmsCreateTransform(profile.get(), TYPE_RGB_FLT, named_profile(NamedSpace::kLinear).get(),
                                               TYPE_RGB_FLT, INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOCACHE);
  return transform != nullptr ? Handle(transform, cmsDeleteTransform) : nullptr;
}

}  // namespace

NamedSpace space_from_tags(const fs::path& path, int primaries, int transfer) {
  constexpr int kRec2020Primaries = 9, kDisplayP3Primaries = 12, kPqTransfer = 16, kHlgTransfer = 18;
  if (transfer == kPqTransfer) throw Error("{}: is HDR10, whose colours we cannot measure. Shoot with HDR off.", path);
  if (transfer == kHlgTransfer) return NamedSpace::kHlg;
  if (primaries == kRec2020Primaries) return NamedSpace::kRec2020;
  return primaries == kDisplayP3Primaries ? NamedSpace::kDisplayP3 : NamedSpace::kSrgb;
}

const ColourSpace& ColourSpace::find(std::string_view icc, NamedSpace otherwise) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, NamedSpace>, ColourSpace> known;
  const std::lock_guard lock(mutex);
  // The 128 bytes of the header hold a date, which some programs set anew for every picture.
  const std::pair key(std::string(icc.substr(std::min<size_t>(128, icc.size()))), otherwise);
  const auto found = known.find(key);
  return found != known.end() ? found->second : known.emplace(key, ColourSpace(icc, otherwise)).first->second;
}

ColourSpace::ColourSpace(std::string_view icc, NamedSpace otherwise) : curves_8_(256), curves_16_(65536) {
  Handle profile = icc.empty() ? nullptr : own_profile(cmsOpenProfileFromMem(icc.data(), icc.size()));
  Handle transform = transform_to_linear(profile);
  if (!transform) {
    profile = named_profile(otherwise);
    transform = transform_to_linear(profile);
  }
  const bool shaper = cmsIsMatrixShaper(profile.get()) != 0;
  const std::array tags = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
  for (int c = 0; c < 3; ++c) {
    const auto* curve = shaper ? static_cast<const cmsToneCurve*>(cmsReadTag(profile.get(), tags[c])) : nullptr;
    // Curves are smooth enough to be straight between these points, of which every sixteenth is an 8-bit code.
    constexpr int kSpans = 255 * 16;
    std::array<float, kSpans + 2> points{};
    for (int i = 0; i <= kSpans; ++i) {
      const float x = static_cast<float>(i) / kSpans;
      points[i] = curve != nullptr ? cmsEvalToneCurveFloat(curve, x) : x;
    }
    for (int i = 0; i < 65536; ++i) {
      const int span = i * kSpans / 65535;
      curves_16_[i][c] = glm::mix(points[span], points[span + 1], static_cast<float>(i * kSpans % 65535) / 65535);
    }
  }
  for (size_t i = 0; i < 256; ++i) curves_8_[i] = curves_16_[i * 257];
  if (!shaper) {
    table_transform_ = transform;
    return;
  }
  const mat3 identity(1);
  cmsDoTransform(transform.get(), &identity, &srgb_from_primaries_, 3);
  for (int c = 0; c < 3; ++c) same_primaries_ &= glm::distance(srgb_from_primaries_[c], identity[c]) < 2e-3F;
}

template <class T>
void ColourSpace::convert(const T* samples, int channels, int count, vec3* out, const std::vector<vec3>& curves) const {
  const int green = channels >= 3 ? 1 : 0, blue = 2 * green;
  for (int i = 0; i < count; ++i, samples += channels) {
    out[i] = {curves[samples[0]].r, curves[samples[green]].g, curves[samples[blue]].b};
  }
  if (table_transform_) cmsDoTransform(table_transform_.get(), out, out, count);
  if (same_primaries_) return;
  for (int i = 0; i < count; ++i) out[i] = srgb_from_primaries_ * out[i];
}

void ColourSpace::to_linear(const uint8_t* samples, int channels, int count, vec3* out) const {
  convert(samples, channels, count, out, curves_8_);
}

void ColourSpace::to_linear(const uint16_t* samples, int channels, int count, vec3* out) const {
  convert(samples, channels, count, out, curves_16_);
}

void ColourSpace::to_linear(const float* samples, int channels, int count, vec3* out) const {
  for (int i = 0; i < count; ++i, samples += channels) {
    const vec3 light = channels >= 3 ? vec3(samples[0], samples[1], samples[2]) : vec3(samples[0]);
    out[i] = !std::isfinite(light.r + light.g + light.b) ? vec3(0)
             : same_primaries_                           ? light
                                                         : srgb_from_primaries_ * light;
  }
}

}  // namespace milkink
