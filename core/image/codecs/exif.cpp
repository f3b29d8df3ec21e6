#include "core/image/codecs/exif.h"

#include <libexif/exif-data.h>

#include <cstring>

namespace milkink {
namespace {

double number_in(ExifData* data, ExifIfd where, int tag) {
  const ExifEntry* entry = exif_content_get_entry(data->ifd[where], static_cast<ExifTag>(tag));
  if (entry == nullptr || entry->size < exif_format_get_size(entry->format)) return 0;
  const ExifByteOrder order = exif_data_get_byte_order(data);
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, order);
  if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(entry->data, order);
  if (entry->format != EXIF_FORMAT_RATIONAL) return 0;
  const ExifRational ratio = exif_get_rational(entry->data, order);
  return ratio.denominator > 0 ? static_cast<double>(ratio.numerator) / ratio.denominator : 0;
}

}  // namespace

std::optional<double> focal_px_from_35mm(double focal_mm, ivec2 size) {
  return if_positive(focal_mm * glm::length(dvec2(size)) / glm::length(dvec2(36, 24)));
}

void take_exif_tags(const std::function<double(int tag)>& number, Decoder& decoder) {
  ImageInfo& info = decoder.info;
  info.exposure_s = if_positive(number(EXIF_TAG_EXPOSURE_TIME));
  info.f_number = if_positive(number(EXIF_TAG_FNUMBER));
  info.iso = if_positive(number(EXIF_TAG_ISO_SPEED_RATINGS));
  info.focal_px = focal_px_from_35mm(number(EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM), decoder.stored_size);
  if (info.focal_px) return;
  const double unit = number(EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT), unit_mm = unit == 3 ? 10 : unit == 4 ? 1 : 25.4;
  // The picture may have been resized or turned since the camera described it.
  const double longest = std::max(number(EXIF_TAG_PIXEL_X_DIMENSION), number(EXIF_TAG_PIXEL_Y_DIMENSION));
  const double resized = longest > 0 ? std::max(decoder.stored_size.x, decoder.stored_size.y) / longest : 1;
  info.focal_px =
      if_positive(number(EXIF_TAG_FOCAL_LENGTH) * number(EXIF_TAG_FOCAL_PLANE_X_RESOLUTION) / unit_mm * resized);
}

NamedSpace take_exif_block(std::string_view block, Decoder& decoder) {
  const std::string bytes = std::string("Exif\0\0", block.starts_with("Exif") ? 0 : 6).append(block);
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(exif_data_new(), exif_data_unref);
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  decoder.orientation = static_cast<int>(std::min(number_in(data.get(), EXIF_IFD_0, EXIF_TAG_ORIENTATION), 9.0));
  take_exif_tags([&](int tag) { return number_in(data.get(), EXIF_IFD_EXIF, tag); }, decoder);
  const ExifEntry* index =
      exif_content_get_entry(data->ifd[EXIF_IFD_INTEROPERABILITY], EXIF_TAG_INTEROPERABILITY_INDEX);
  return index != nullptr && index->size >= 3 && std::memcmp(index->data, "R03", 3) == 0 ? NamedSpace::kAdobeRgb
                                                                                         : NamedSpace::kSrgb;
}

}  // namespace milkink
