#pragma once

// The folder that a material is built into, and what may already be in it.

#include "core/formats/material.h"
#include "mapbuild/build.h"

namespace milkink {

/// Throws unless the folder is absent, empty or a material.
void check_destination(const fs::path& folder);

/// Changes whenever the shoot's files, the options or milkink do.
std::string fingerprint(const Shoot& shoot, const BuildOptions& options);

/// The settings of the material that is there, if there is one and it has all its files.
std::optional<Material> previous_material(const fs::path& folder);

/// Links what the user has put in the old material's folder into the new one, so that rebuilding loses nothing.
void keep_users_files(const fs::path& old_folder, const fs::path& new_folder);

}  // namespace milkink
