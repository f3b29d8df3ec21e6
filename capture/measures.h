#pragma once

#include <optional>

#include "core/image/image.h"

// What the guided shoot reads from its test pictures. These give advice, and no map depends on them.

namespace milkink::capture {

/// Roughly where the vessel is, as fractions of the picture's width and height.
struct Outline {
  double axis = 0.5, radius = 0.25, top = 0.1, bottom = 0.9;
  std::vector<double> radii;  // of equal bands from top to bottom; none if this is only the middle of the picture

  bool measured() const { return !radii.empty(); }
  double radius_at(double y) const;
};

/// What differs between two pictures that were taken some degrees apart.
Outline find_outline(const Image& a, const Image& b);

/// Whether the near side has moved right from `before` to `after`, a degree or two later. Nothing if it cannot be seen.
std::optional<bool> moves_right(const Image& before, const Image& after, const Outline& outline);

/// The share of the vessel's pixels that are clipped.
double clipped_share(const Image& picture, const Outline& outline);

/// The level that the vessel's brightest twentieth exceeds.
double bright_level(const Image& picture, const Outline& outline);

/// The blur of the vessel's sharpest edges, as a Gaussian's sigma in pixels. Nothing if it has no edges.
std::optional<double> blur_px(const Image& picture, const Outline& outline);

/// The distance from the centre line to the nearest highlight, in radii, up to 1. A highlight is a narrow bright spot
/// that stays put in `pictures`, which show the table at different angles.
double highlight_clearance(const std::vector<Image>& pictures, const Outline& outline);

/// How much darker the vessel is in `ink` than in `milk`: 0 for the same, 1 for black.
double darkening(const Image& milk, const Image& ink, const Outline& outline);

}  // namespace milkink::capture
