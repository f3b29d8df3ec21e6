// To skip a block, libjpeg must still decode each of its coefficients, and that is nearly all the cost of a strip.
// Finding only where blocks end is three times as fast, since one look-up can step over several codes. The syntax is
// that of ITU-T T.81, annexes B, C and F.

#include "core/image/codecs/jpeg_extract.h"

#include <endian.h>

#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "core/base/simd.h"

namespace milkink {

struct Landmarks {
  static constexpr int kSpacing = 16;  // in units, along each row

  /// All that the reader knows at the start of a unit.
  struct Mark {
    size_t position;
    std::array<int16_t, MAX_COMPS_IN_SCAN> means;
  };
  size_t scan_bytes = 0;
  std::vector<Mark> marks;
};

namespace {

constexpr int kWindowBits = 12;
constexpr int kCoefficients = 64;
constexpr int kLargestMean = 2047, kMeanSizes = 13;  // of a block's DC coefficient, and of differences between them
constexpr uint8_t kEndOfBlock = 0x00, kSixteenZeros = 0xF0;

uint64_t load_bits(const uint8_t* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return be64toh(word);
}

struct Code {
  uint8_t length = 0, symbol = 0;  // a length of 0 is no code at all
};

/// One or more AC codes with their values, stepped over at once.
struct Stride {
  uint8_t bits = 0;
  uint8_t coefficients = 0;
  uint16_t before_last = kCoefficients;  // how many the codes before the last cover: the block must not end among them
};

int coefficients_of(uint8_t symbol) {
  return (symbol & 15) == 0 && symbol != kSixteenZeros ? kCoefficients : (symbol >> 4) + 1;
}

class HuffmanTable {
 public:
  std::array<Stride, 1 << kWindowBits> strides{};
  uint64_t end_code = 0;
  int end_length = 0;
  bool valid = true;

  explicit HuffmanTable(const JHUFF_TBL& table) : symbols_(table.huffval) {
    for (int length = 1, code = 0, index = 0; length <= 16 && valid; ++length, code *= 2) {
      index_from_code_[length] = index - code;
      valid = code + table.bits[length] <= 1 << length && index + table.bits[length] <= 256;
      for (int i = 0; valid && i < table.bits[length]; ++i, ++code, ++index) {
        if (symbols_[index] == kEndOfBlock) end_code = code, end_length = length;
        if (const int spare = kWindowBits - length; spare >= 0)
          std::fill_n(&short_codes_[code << spare], 1 << spare, Code{static_cast<uint8_t>(length), symbols_[index]});
      }
      code_end_[length] = code;
    }
    for (size_t window = 0; window < strides.size(); ++window) {
      for (int bits = 0, coefficients = 0; bits < kWindowBits && coefficients < kCoefficients;) {
        const Code code = short_codes_[(window << bits) % strides.size()];
        if (code.length == 0 || bits + code.length > kWindowBits) break;
        const auto before_last = static_cast<uint16_t>(coefficients);
        bits += code.length + (code.symbol & 15);
        coefficients += coefficients_of(code.symbol);
        strides[window] = {static_cast<uint8_t>(bits), static_cast<uint8_t>(coefficients), before_last};
      }
    }
  }

  /// The code at the top of `bits`.
  Code find(uint64_t bits) const {
    if (const Code code = short_codes_[bits >> (64 - kWindowBits)]; code.length != 0) return code;
    for (uint8_t length = kWindowBits + 1; length <= 16; ++length) {
      const auto code = static_cast<int>(bits >> (64 - length));
      if (code < code_end_[length]) return {length, symbols_[index_from_code_[length] + code]};
    }
    return {};
  }

 private:
  const UINT8* symbols_;
  std::array<Code, 1 << kWindowBits> short_codes_{};
  std::array<int, 17> code_end_{}, index_from_code_{};
};

/// `top` holds at least 56 bits after a refill, so at least 25 are left after any one code and its value.
struct BitReader {
  const uint8_t* next;
  uint64_t top = 0;
  int count = 0;

  void refill() {
    top |= load_bits(next) >> count;
    next += (63 - count) >> 3;
    count |= 56;
  }
  void drop(int bits) { top <<= bits, count -= bits; }
  size_t position(const uint8_t* start) const { return 8 * (next - start) - count; }
};

struct BitWriter {
  uint8_t* next;
  uint64_t low = 0;
  int count = 0;

  /// From 1 to 56 bits. What follows the last bit in its byte is zero.
  void put(uint64_t value, int bits) {
    low = low << bits | value;
    count += bits;
    const uint64_t word = htobe64(low << (64 - count));
    std::memcpy(next, &word, sizeof word);
    next += count >> 3;
    count &= 7;
  }

  void copy(const uint8_t* start, size_t from, size_t to) {
    for (size_t bits = 0; from < to; from += bits) {
      bits = std::min<size_t>(to - from, 56);
      put(load_bits(start + from / 8) << from % 8 >> (64 - bits), static_cast<int>(bits));
    }
  }
};

/// Takes out the stuffing and the restart markers. Returns where each interval now ends.
std::vector<size_t> unstuff(std::string& scan) {
  std::vector<size_t> ends;
  const std::string_view stuffed(scan.data(), scan.size() - kScanPadding);
  for (size_t from = 0, to = 0, marker = 0; (marker = stuffed.find('\xFF', from)) != std::string_view::npos;) {
    const auto kind = static_cast<uint8_t>(scan[marker + 1]);
    const size_t kept = marker - from + (kind == 0 ? 1 : 0);
    std::memmove(&scan[to], &scan[from], kept);
    to += kept;
    from = marker + 2;
    if (kind == 0) continue;
    ends.push_back(to);
    if (kind != JPEG_RST0 + (ends.size() - 1) % 8) break;
  }
  return ends;
}

void append_stuffed(std::string_view plain, std::string& out) {
  for (size_t from = 0, to = 0; from < plain.size(); from = to) {
    to = std::min(plain.find('\xFF', from), plain.size() - 1) + 1;
    out.append(plain, from, to - from);
    if (out.back() == '\xFF') out += '\0';
  }
}

/// One block of a minimum coded unit.
struct Block {
  int component;
  const HuffmanTable *dc, *ac;
  bool mean_only;
};

struct ScanLayout {
  std::vector<Block> blocks;
  ivec2 units;       // in the picture
  ivec2 first, end;  // the units to keep
  int restart_interval;
  const Landmarks* known = nullptr;
  Landmarks* found = nullptr;
};

/// Returns the block's difference from the last one's mean, or nothing for a bad code.
std::optional<int> read_difference(BitReader& in, const HuffmanTable& table) {
  const Code code = table.find(in.top);
  if (code.length == 0 || code.symbol >= kMeanSizes) return {};
  in.refill();
  in.drop(code.length);
  const auto value = static_cast<int>(in.top >> 1 >> (63 - code.symbol));
  in.drop(code.symbol);
  return value - (2 * value < 1 << code.symbol ? (1 << code.symbol) - 1 : 0);
}

void write_difference(BitWriter& out, int difference) {
  const auto size = static_cast<int>(std::bit_width(static_cast<unsigned>(std::abs(difference))));
  out.put(size << size | ((difference - (difference < 0 ? 1 : 0)) & ((1 << size) - 1)), 4 + size);
}

bool skip_detail(BitReader& in, const HuffmanTable& table) {
  for (int coefficient = 1; coefficient < kCoefficients;) {
    // Looking up before the refill keeps the refill out of the chain that sets the pace.
    const Stride& stride = table.strides[in.top >> (64 - kWindowBits)];
    in.refill();
    if (coefficient + stride.before_last < kCoefficients) [[likely]] {
      in.drop(stride.bits);
      coefficient += stride.coefficients;
    } else {
      const Code code = table.find(in.top);
      if (code.length == 0) return false;
      in.drop(code.length + (code.symbol & 15));
      coefficient += coefficients_of(code.symbol);
    }
  }
  return true;
}

/// Writes the kept blocks from `start_out` on, and returns where they end, or null if the scan is irregular.
VECTOR_CLONES uint8_t* copy_blocks(const ScanLayout& layout, const uint8_t* start, const std::vector<size_t>& ends,
                                   uint8_t* start_out) {
  BitReader in{start};
  BitWriter out{start_out};
  in.refill();
  std::array<int16_t, MAX_COMPS_IN_SCAN> means{}, written{};
  auto interval_end = ends.begin();
  int left = layout.restart_interval;
  const bool leaps = layout.known != nullptr;
  const int first_x = leaps ? layout.first.x / Landmarks::kSpacing * Landmarks::kSpacing : 0;
  for (int y = leaps ? layout.first.y : 0; y < layout.end.y; ++y) {
    if (leaps) {
      const int across = (layout.units.x - 1) / Landmarks::kSpacing + 1, unit = y * layout.units.x + first_x;
      const Landmarks::Mark& mark = layout.known->marks[y * across + first_x / Landmarks::kSpacing];
      in = {start + mark.position / 8};
      in.refill();
      in.drop(static_cast<int>(mark.position % 8));
      means = mark.means;
      if (layout.restart_interval > 0) {
        if (unit / layout.restart_interval >= std::ssize(ends)) return nullptr;
        interval_end = ends.begin() + unit / layout.restart_interval;
        left = layout.restart_interval - unit % layout.restart_interval;
      }
    }
    for (int x = first_x; x < (leaps ? layout.end.x : layout.units.x); ++x, --left) {
      if (left == 0 && layout.restart_interval > 0) {
        if ((in.position(start) + 7) / 8 != *interval_end || interval_end + 1 == ends.end()) return nullptr;
        in = {start + *interval_end++};
        in.refill();
        means = {};
        left = layout.restart_interval;
      }
      if (layout.found != nullptr && x % Landmarks::kSpacing == 0)
        layout.found->marks.push_back({in.position(start), means});
      const bool keep = y >= layout.first.y && x >= layout.first.x && x < layout.end.x;
      for (const Block& block : layout.blocks) {
        const std::optional<int> difference = read_difference(in, *block.dc);
        const int mean = means[block.component] + difference.value_or(0);
        means[block.component] = static_cast<int16_t>(mean);
        const size_t detail = in.position(start);
        if (!difference || std::abs(mean) > kLargestMean || !skip_detail(in, *block.ac)) return nullptr;
        if (!keep) continue;
        write_difference(out, mean - written[block.component]);
        written[block.component] = means[block.component];
        block.mean_only ? out.put(block.ac->end_code, block.ac->end_length)
                        : out.copy(start, detail, in.position(start));
      }
      if (in.position(start) > 8 * *interval_end) return nullptr;
    }
  }
  out.put(0x7F, 7);
  return out.next;
}

/// The frame, a DC table in which each size's code is the size itself in four bits, and the start of the scan.
std::string header_of(const jpeg_decompress_struct& jpeg, ivec2 size) {
  std::string bytes = "\xFF\xD8";
  const auto segment = [&](int marker, std::vector<int> values) {
    values.insert(values.begin(), {0xFF, marker, 0, static_cast<int>(values.size()) + 2});
    for (const int value : values) bytes += static_cast<char>(value);
  };
  std::vector<int> frame = {8, size.y >> 8, size.y, size.x >> 8, size.x, jpeg.num_components};
  std::vector<int> table(17), scan = {jpeg.num_components};
  table[4] = kMeanSizes;
  for (int i = 0; i < kMeanSizes; ++i) table.push_back(i);
  for (int i = 0; i < jpeg.num_components; ++i) {
    const jpeg_component_info& component = jpeg.comp_info[i];
    const int sampling = jpeg.num_components == 1 ? 0x11 : component.h_samp_factor << 4 | component.v_samp_factor;
    frame.insert(frame.end(), {i + 1, sampling, component.quant_tbl_no});
    scan.insert(scan.end(), {i + 1, component.ac_tbl_no});
  }
  scan.insert(scan.end(), {0, kCoefficients - 1, 0});
  segment(0xC1, frame);
  segment(0xC4, table);
  segment(0xDA, scan);
  return bytes;
}

}  // namespace

std::optional<JpegExtract> extract_jpeg(const jpeg_decompress_struct& jpeg, std::string scan, Rect region,
                                        const Landmarks* landmarks) {
  if (jpeg.progressive_mode != 0 || jpeg.arith_code != 0 || jpeg.comps_in_scan != jpeg.num_components) return {};
  std::array<std::unique_ptr<HuffmanTable>, NUM_HUFF_TBLS> dc_tables, ac_tables;
  const auto prepare = [](auto& tables, JHUFF_TBL* const* sources, int number) -> const HuffmanTable* {
    if (number >= NUM_HUFF_TBLS || sources[number] == nullptr) return nullptr;
    if (!tables[number]) tables[number] = std::make_unique<HuffmanTable>(*sources[number]);
    return tables[number]->valid ? tables[number].get() : nullptr;
  };

  const bool grey = jpeg.num_components == 1;
  const ivec2 size(jpeg.image_width, jpeg.image_height);
  const ivec2 unit = DCTSIZE * (grey ? ivec2(1) : ivec2(jpeg.max_h_samp_factor, jpeg.max_v_samp_factor));
  const ivec2 corner(region.x, region.y), end = corner + ivec2(region.width, region.height);
  ScanLayout layout{.units = (size + unit - 1) / unit,
                    .first = glm::max(corner, 0) / unit,
                    .end = (glm::min(end, size) + unit - 1) / unit,
                    .restart_interval = static_cast<int>(jpeg.restart_interval)};
  for (int i = 0; i < jpeg.num_components; ++i) {
    const jpeg_component_info& component = jpeg.comp_info[i];
    const HuffmanTable* dc = prepare(dc_tables, jpeg.dc_huff_tbl_ptrs, component.dc_tbl_no);
    const HuffmanTable* ac = prepare(ac_tables, jpeg.ac_huff_tbl_ptrs, component.ac_tbl_no);
    if (jpeg.cur_comp_info[i] != &component || dc == nullptr || ac == nullptr) return {};
    layout.blocks.insert(layout.blocks.end(), grey ? 1 : component.h_samp_factor * component.v_samp_factor,
                         {i, dc, ac, component.DCT_scaled_size == 1 && ac->end_length > 0});
  }
  const std::vector<size_t> ends = unstuff(scan);
  if (ends.empty() || layout.blocks.size() > D_MAX_BLOCKS_IN_MCU) return {};
  std::shared_ptr<Landmarks> found;
  const size_t marks = size_t{1} * ((layout.units.x - 1) / Landmarks::kSpacing + 1) * layout.units.y;
  if (landmarks != nullptr && landmarks->scan_bytes == scan.size() && landmarks->marks.size() == marks) {
    layout.known = landmarks;
  } else if (layout.first == ivec2(0) && layout.end == layout.units) {
    layout.found = (found = std::make_shared<Landmarks>(Landmarks{scan.size()})).get();
    found->marks.reserve(marks);
  }

  // A block grows by at most its new DC code and value, and an end code.
  const size_t blocks = layout.blocks.size() * (layout.end.x - layout.first.x) * (layout.end.y - layout.first.y);
  const auto plain = std::make_unique_for_overwrite<uint8_t[]>(scan.size() + 4 * blocks);
  const uint8_t* plain_end = copy_blocks(layout, reinterpret_cast<const uint8_t*>(scan.data()), ends, plain.get());
  if (plain_end == nullptr) return {};

  JpegExtract extract{header_of(jpeg, glm::min(layout.end * unit, size) - layout.first * unit), layout.first * unit,
                      found};
  append_stuffed({reinterpret_cast<const char*>(plain.get()), static_cast<size_t>(plain_end - plain.get())},
                 extract.bytes);
  extract.bytes += "\xFF\xD9";
  return extract;
}

}  // namespace milkink
