#pragma once

// Over half of what the layer scatters is turned back by the outer surface and lights the layer again nearby.

#include <functional>

#include "core/image/image.h"
#include "core/optics/lathe.h"

namespace milkink {

/// A filled vessel's surfaces, as one lathe with these parts.
enum FilledPart { kGlassPart, kLayerPart, kLiquidFloorPart, kLiquidTopPart };
Lathe filled_vessel_lathe(const Profile& outer, const Profile& layer);

/// For each row of a coarse map of the layer, the texels that light it by way of the outer surface.
class WallGlow {
 public:
  /// `most_columns` caps the map's size. Below it, texels are a fraction of the wall's thickness.
  WallGlow(const Lathe& filled_vessel, const Profile& layer, double wall_mm, double ior, int most_columns);

  ivec2 size() const { return size_; }

  /// The irradiance that a radiosity map of that size sends back to the layer. `shading(angle, row)`, if given,
  /// scales the radiosity that comes from so far round from the texel that receives it.
  Image gather(const Image& radiosity, const std::function<float(double, int)>& shading = {}) const;

 private:
  struct Tap {
    int columns_away, row;
    float weight;
  };
  ivec2 size_;
  std::vector<std::vector<Tap>> taps_;
};

}  // namespace milkink
