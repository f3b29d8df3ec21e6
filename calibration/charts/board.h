#pragma once

#include <vector>

#include "core/base/error.h"
#include "core/image/image.h"

namespace milkink {

/// A checkerboard, plain or with ChArUco's markers in its white squares.
struct Board {
  ivec2 corners{9, 6};  // inner ones, across and down: one fewer than the squares
  double square_mm = 25;
};

struct BoardCorner {
  dvec2 board_mm{0};  // right and down from the board's top left corner
  dvec2 seen_px{0};   // the first pixel's centre is (0.5, 0.5)
};

struct BoardView {
  std::vector<BoardCorner> corners;
  bool marked = false;  // ChArUco, so it is known which way up the board is
  fs::path photograph;
  int index = 0;  // among all the photographs, with or without a board
};

struct BoardViews {
  Board board;
  ivec2 size_px{0};
  std::vector<BoardView> found;
  std::vector<fs::path> missed;
};

/// The board's corners, or none. A ChArUco board may be partly hidden. A plain one must be whole, and may come out
/// upside down, but never mirrored.
BoardView find_board(const Image& photograph, const Board& board);

/// Throws unless the photographs have one size and at least `least` of them show the board.
BoardViews find_boards(const std::vector<fs::path>& photographs, const Board& board, int least);

/// The square, counted from the top left, that holds a ChArUco marker. Ids fill the white squares in reading order.
ivec2 marker_square(const Board& board, int id, bool first_is_black = true);

}  // namespace milkink
