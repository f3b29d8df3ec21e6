#pragma once

namespace milkink {

/// How rollouts become maps: by undoing the optics, or as Rahman and Petschnigg did.
enum class Recipe { kPhysical, kClassic };

inline const char* name_of(Recipe recipe) { return recipe == Recipe::kPhysical ? "physical" : "classic"; }

}  // namespace milkink
