#pragma once

#include "calibration/charts/board.h"

namespace milkink {

/// A page to print, in millimetres from its top left corner.
struct Target {
  struct Box {
    dvec2 corner, size;
  };
  dvec2 page_mm{0};
  std::string paper;  // "A4", "A3", or empty for a page cut to the board
  dvec2 board_at_mm{0};
  std::vector<Box> black;  // they do not overlap
  std::string caption;
  dvec2 caption_at_mm{0};
};

/// With `markers` it is a ChArUco board, as OpenCV's with the dictionary DICT_4X4_1000.
Target lay_out_target(const Board& board, bool markers);

Image draw_target(const Target& target, double pixels_per_mm);

/// Writes a .pdf, an .svg or a picture, each with its true size.
void write_target(const fs::path& path, const Target& target);

}  // namespace milkink
