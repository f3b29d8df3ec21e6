#pragma once

#include "core/base/error.h"

namespace milkink {

/// Whether a batch has been built into this folder.
bool is_batch_folder(const fs::path& folder);

/// Keeps why a material could not be built beside it, for the index. An empty `error` forgets that.
void record_failure(const fs::path& material, const std::string& error);

/// Writes index.html for every material and failure in the folder, whichever process made them.
void write_index(const fs::path& folder);

}  // namespace milkink
