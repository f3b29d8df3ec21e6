// A JPEG, whose extract must hold the same coefficients as libjpeg finds in the whole.

#include "core/image/codecs/jpeg_extract.h"
#include "tests/fuzz/fuzz.h"

namespace milkink::fuzz {
namespace {

constexpr JDIMENSION kLargestSide = 200;

struct Reader {
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};

  Reader() {
    jpeg.err = jpeg_std_error(&errors);
    errors.error_exit = [](j_common_ptr) { throw Error("refused"); };
    errors.output_message = [](j_common_ptr) {};
    jpeg_create_decompress(&jpeg);
  }
  ~Reader() { jpeg_destroy_decompress(&jpeg); }

  void open(std::string_view bytes) {
    jpeg_abort_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg, TRUE);
    jpeg_calc_output_dimensions(&jpeg);
  }

  /// Those of the block at that pixel, in the first component.
  std::vector<JCOEF> coefficients_at(ivec2 pixel) {
    jvirt_barray_ptr* planes = jpeg_read_coefficients(&jpeg);
    const ivec2 block = pixel / DCTSIZE * ivec2(jpeg.comp_info[0].h_samp_factor, jpeg.comp_info[0].v_samp_factor) /
                        ivec2(jpeg.max_h_samp_factor, jpeg.max_v_samp_factor);
    const JCOEF* first =
        jpeg.mem->access_virt_barray(reinterpret_cast<j_common_ptr>(&jpeg), planes[0], block.y, 1, FALSE)[0][block.x];
    return {first, first + DCTSIZE2};
  }
};

}  // namespace

void try_input(std::string_view input) {
  accepted([&] {
    Reader reader;
    const jpeg_decompress_struct& jpeg = reader.jpeg;
    reader.open(input);
    if (std::max(jpeg.image_width, jpeg.image_height) > kLargestSide || reader.errors.num_warnings > 0) return 0;
    const ivec2 pixel(2 * jpeg.image_width / 3, 2 * jpeg.image_height / 3);
    const auto scan =
        std::string(input.substr(input.size() - jpeg.src->bytes_in_buffer)) + std::string(kScanPadding, '\0');
    const auto extract = extract_jpeg(jpeg, scan, {pixel.x, pixel.y, 9, 9});
    if (!extract) return 0;
    if (const auto whole = extract_jpeg(jpeg, scan, {0, 0, kLargestSide, kLargestSide})) {
      const auto quick = extract_jpeg(jpeg, scan, {pixel.x, pixel.y, 9, 9}, whole->landmarks.get());
      require(quick && quick->bytes == extract->bytes, "landmarks change nothing");
    }
    const std::vector<JCOEF> expected = reader.coefficients_at(pixel);
    if (reader.errors.num_warnings > 0 || jpeg.input_scan_number > 1) return 0;
    reader.open(input);  // whatever follows the scan may have changed the tables
    reader.open(extract->bytes);
    require(reader.coefficients_at(pixel - extract->corner) == expected, "the extract has the same coefficients");
    require(reader.errors.num_warnings == 0, "the extract is whole");
    return 0;
  });
}

}  // namespace milkink::fuzz
