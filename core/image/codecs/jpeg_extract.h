#pragma once

#include <cstdio>
// jpeglib.h needs FILE, so it comes second.
#include <jpeglib.h>

#include <optional>
#include <string>

#include "core/image/read.h"

namespace milkink {

/// A small JPEG that decodes to the same pixels as part of a large one.
struct JpegExtract {
  std::string bytes;                           // an abbreviated stream: it needs the tables of the large one
  ivec2 corner{0};                             // in the large one
  std::shared_ptr<const Landmarks> landmarks;  // if all of the large one was stepped through
};

/// How many spare bytes `extract_jpeg` needs after the file's own.
constexpr size_t kScanPadding = 4096;

/// Cuts out the blocks that cover `region`, without the detail that the output scale drops. `jpeg` has read its header
/// and calculated its output dimensions, and `scan` is the rest of the file and then the padding. Returns nothing if
/// the picture is not one baseline scan, or is at all irregular.
std::optional<JpegExtract> extract_jpeg(const jpeg_decompress_struct& jpeg, std::string scan, Rect region,
                                        const Landmarks* landmarks = nullptr);

}  // namespace milkink
