#include "io/spelling.hpp"

#include <algorithm>
#include <array>

#include "io/utf8.hpp"

namespace lanewise {
namespace {

char32_t plain_form(char32_t c) {
  const auto within = [&](char32_t first, char32_t last) { return c >= first && c <= last; };
  if (within(U'！', U'～')) c -= U'！' - U'!';
  if (c < U' ' || c == U'\u00A0' || within(U'\u2000', U'\u200B') || c == U'\u202F' || c == U'\u3000')
    return U' ';
  if (within(U'\u2010', U'\u2015') || c == U'\u2212') return U'-';
  if (within(U'\u2018', U'\u2019')) return U'\'';
  if (within(U'A', U'Z') || (within(U'À', U'Þ') && c != U'×') || within(U'Α', U'Ω') || within(U'А', U'Я'))
    return c + 32;
  if (within(U'Ѐ', U'Џ')) return c + 80;
  // In these ranges each capital stands before its small letter.
  if (within(U'Ā', U'į') || within(U'Ŋ', U'ŷ')) return c | 1;
  if (within(U'Ĺ', U'ň') || within(U'Ź', U'ž')) return c + (c & 1);
  return c == U'ς' ? U'σ' : c;
}

struct Accent {
  char32_t mark;
  std::u32string_view joined, bare;
};

constexpr std::array<Accent, 13> accents{{{U'\u0300', U"àèìòù", U"aeiou"},
                                          {U'\u0301', U"áćéíĺńóŕśúýź", U"aceilnorsuyz"},
                                          {U'\u0302', U"âêîôû", U"aeiou"},
                                          {U'\u0303', U"ãñõ", U"ano"},
                                          {U'\u0304', U"āēīōū", U"aeiou"},
                                          {U'\u0306', U"ăğй", U"agи"},
                                          {U'\u0307', U"ėż", U"ez"},
                                          {U'\u0308', U"äëïöüÿё", U"aeiouyе"},
                                          {U'\u030A', U"åů", U"au"},
                                          {U'\u030B', U"őű", U"ou"},
                                          {U'\u030C', U"čďěľňřšťž", U"cdelnrstz"},
                                          {U'\u0327', U"çşţ", U"cst"},
                                          {U'\u0328', U"ąęįų", U"aeiu"}}};

}  // namespace

std::u32string spelling_key(std::string_view text) {
  std::u32string key;
  while (!text.empty()) {
    const char32_t c = plain_form(take_character(text));
    const auto* accent = std::ranges::find(accents, c, &Accent::mark);
    if (accent != accents.end() && !key.empty() && accent->bare.find(key.back()) != std::u32string::npos) {
      key.back() = accent->joined[accent->bare.find(key.back())];
    } else if (c != U' ' || (!key.empty() && key.back() != U' ')) {
      key += c;
    }
  }
  if (key.ends_with(U' ')) key.pop_back();
  if (key.size() > 3 && key.ends_with(U'.')) key.pop_back();
  return key;
}

}  // namespace lanewise
