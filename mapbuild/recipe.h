#pragma once

// From rollouts to the three maps. docs/building.md has the formulae.

#include "core/formats/material.h"
#include "mapbuild/lamp.h"
#include "mapbuild/recipe_kind.h"

namespace milkink {

/// One pass, unwrapped.
struct SeenPass {
  ImageRows rollout;
  Image reduced;
  const Lighting* lighting = nullptr;
};

struct RecipeInputs {
  const Rig& rig;
  const Layout& layout;
  LampFit lamp;
  bool by_card = false;  // the rollouts are scaled so that the card reads its reflectance
  float milk_reflectance = 0;
  std::vector<SeenPass> passes;  // milk then ink, or one
};

/// The maps, as rows that are computed from the rollouts when they are read.
MapRows separate(const RecipeInputs& inputs, Recipe recipe);

}  // namespace milkink
