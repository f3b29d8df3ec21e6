#include "calibration/charts/target.h"

#include <opencv2/aruco/dictionary.hpp>
#include <opencv2/imgproc.hpp>

#include "core/base/files.h"
#include "core/image/opencv.h"
#include "core/image/write.h"

namespace milkink {
namespace {

constexpr const char* kMark = "milkink calibrate target";
constexpr double kMarginMm = 15, kTextMm = 3, kRulerMm = 100;
/// A marker takes less of its square than is usual, to leave the corners room to be measured.
constexpr double kMarkerShare = 0.6;
constexpr int kMarkerCells = 6;

void choose_page(dvec2 needed_mm, Target& target) {
  target.page_mm = needed_mm;
  for (const auto& [name, size] : {std::pair{"A3", dvec2(420, 297)}, std::pair{"A4", dvec2(297, 210)}}) {
    const dvec2 page = needed_mm.x >= needed_mm.y ? size : dvec2(size.y, size.x);
    if (page.x < needed_mm.x || page.y < needed_mm.y) return;
    target.page_mm = page;
    target.paper = name;
  }
}

void add_markers(const Board& board, Target& target) {
  const auto dictionary = cv::aruco::getPredefinedDictionary(cv::aruco::DICT_4X4_1000);
  const int count = (board.corners.x + 1) * (board.corners.y + 1) / 2;
  if (count > dictionary->bytesList.rows) {
    throw UsageError("--board {}x{}: needs {} markers, and there are {}. Use fewer corners, or --plain.",
                     board.corners.x, board.corners.y, count, dictionary->bytesList.rows);
  }
  const double cell_mm = board.square_mm * kMarkerShare / kMarkerCells;
  for (int id = 0; id < count; ++id) {
    cv::Mat1b cells;
    dictionary->drawMarker(id, kMarkerCells, cells);
    const dvec2 corner =
        target.board_at_mm + (dvec2(marker_square(board, id)) + (1 - kMarkerShare) / 2) * board.square_mm;
    for (int y = 0; y < kMarkerCells; ++y) {
      for (int x = 0; x < kMarkerCells; ++x) {
        if (cells(y, x) == 0) target.black.push_back({corner + dvec2(x, y) * cell_mm, dvec2(cell_mm)});
      }
    }
  }
}

// Both formats fill the boxes as one shape, so that no hairline shows between neighbours.

std::string as_svg(const Target& target) {
  std::string outline;
  for (const auto& [corner, size] : target.black) {
    outline += fmt::format("M{:.4f} {:.4f}h{:.4f}v{:.4f}h{:.4f}z", corner.x, corner.y, size.x, size.y, -size.x);
  }
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}mm" height="{1}mm" viewBox="0 0 {0} {1}">
<title>{2}</title>
<rect width="{0}" height="{1}" fill="white"/>
<path d="{3}"/>
<text x="{4}" y="{5}" font-size="{6}" font-family="sans-serif">{7}</text>
</svg>
)",
                     target.page_mm.x, target.page_mm.y, kMark, outline, target.caption_at_mm.x, target.caption_at_mm.y,
                     kTextMm, target.caption);
}

std::string as_pdf(const Target& target) {
  constexpr double kPointsPerMm = 72 / 25.4;
  const dvec2 page = target.page_mm * kPointsPerMm;
  std::string drawing = fmt::format("{0:.8f} 0 0 -{0:.8f} 0 {1:.4f} cm\n", kPointsPerMm, page.y);
  for (const auto& [corner, size] : target.black) {
    drawing += fmt::format("{:.4f} {:.4f} {:.4f} {:.4f} re\n", corner.x, corner.y, size.x, size.y);
  }
  drawing += fmt::format("f\nBT /F {} Tf 1 0 0 -1 {:.2f} {:.2f} Tm ({}) Tj ET", kTextMm, target.caption_at_mm.x,
                         target.caption_at_mm.y, target.caption);
  const std::array<std::string, 5> objects = {
      "<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >> >>",
      "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
      fmt::format("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {:.4f} {:.4f}] /Resources << /Font << /F 4 0 R >> >> "
                  "/Contents 5 0 R >>",
                  page.x, page.y),
      "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
      fmt::format("<< /Length {} >>\nstream\n{}\nendstream", drawing.size(), drawing)};
  std::string file = fmt::format("%PDF-1.6\n% {}\n", kMark), index = "0000000000 65535 f \n";
  for (size_t i = 0; i < objects.size(); ++i) {
    index += fmt::format("{:010} 00000 n \n", file.size());
    file += fmt::format("{} 0 obj\n{}\nendobj\n", i + 1, objects[i]);
  }
  return file + fmt::format("xref\n0 {0}\n{1}trailer\n<< /Size {0} /Root 1 0 R >>\nstartxref\n{2}\n%%EOF\n",
                            objects.size() + 1, index, file.size());
}

}  // namespace

Target lay_out_target(const Board& board, bool markers) {
  const dvec2 board_mm = dvec2(board.corners + 1) * board.square_mm;
  Target target;
  choose_page(board_mm + 2 * kMarginMm, target);
  target.board_at_mm = (target.page_mm - board_mm) / 2.0;
  for (int y = 0; y <= board.corners.y; ++y) {
    for (int x = y % 2; x <= board.corners.x; x += 2) {
      target.black.push_back({target.board_at_mm + dvec2(x, y) * board.square_mm, dvec2(board.square_mm)});
    }
  }
  if (markers) add_markers(board, target);
  const double left = std::min(target.board_at_mm.x, target.page_mm.x / 2 - kRulerMm / 2);
  target.black.push_back({{left, target.board_at_mm.y - 10}, {kRulerMm, 0.5}});
  target.caption = fmt::format("--board {}x{} --square-mm {}    The line above the board is {} mm long.",
                               board.corners.x, board.corners.y, board.square_mm, kRulerMm);
  target.caption_at_mm = {left, target.board_at_mm.y + board_mm.y + 11};
  return target;
}

Image draw_target(const Target& target, double pixels_per_mm) {
  const ivec2 size(glm::round(target.page_mm * pixels_per_mm));
  Image page(size.x, size.y, vec3(1));
  for (const Target::Box& box : target.black) {
    const dvec2 from = box.corner * pixels_per_mm, to = (box.corner + box.size) * pixels_per_mm;
    for (int y = static_cast<int>(from.y); y < to.y; ++y) {
      for (int x = static_cast<int>(from.x); x < to.x; ++x) {
        const dvec2 covered = glm::min(to, dvec2(x, y) + 1.0) - glm::max(from, dvec2(x, y));
        page(x, y) -= static_cast<float>(covered.x * covered.y);
      }
    }
  }
  const dvec2 at = target.caption_at_mm * pixels_per_mm;
  cv::putText(as_mat(page), target.caption, cv::Point2d(at.x, at.y), cv::FONT_HERSHEY_SIMPLEX,
              kTextMm * pixels_per_mm / 32, cv::Scalar::all(0), std::max(1, cvRound(pixels_per_mm / 4)));
  return page;
}

void write_target(const fs::path& path, const Target& target) {
  const std::string extension = extension_of(path);
  if (extension == ".pdf" || extension == ".svg") {
    check_replaceable(path, kMark);
    write_file(path, extension == ".pdf" ? as_pdf(target) : as_svg(target));
  } else if (extension == ".png") {
    check_image_destination(path);
    const double pixels_per_mm = std::min(10.0, 6000 / std::max(target.page_mm.x, target.page_mm.y));
    write_image(path, draw_target(target, pixels_per_mm), {.pixels_per_mm = pixels_per_mm});
  } else {
    throw UsageError("{}: end the name with .pdf, .svg or .png.", path);
  }
}

}  // namespace milkink
