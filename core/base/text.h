#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace milkink {

/// ASCII letters in lower case; every other byte as it is.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text, std::string_view what = " \t\r\n");

/// The pieces between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Orders names as people do: "_5" before "_10", whatever the letter case.
bool natural_less(std::string_view a, std::string_view b);

/// The candidate that `word` is probably a misspelling of, or an empty string.
std::string nearest_word(std::string_view word, const std::vector<std::string>& candidates);

/// `text`, safe inside an HTML or XML element or a quoted attribute.
std::string escape_html(std::string_view text);

std::string to_base64(std::string_view bytes);

}  // namespace milkink
