#include "io/categories.hpp"

#include <fmt/core.h>

#include <array>
#include <unordered_map>

#include "base/buffer.hpp"
#include "io/cells.hpp"
#include "io/spelling.hpp"

namespace lanewise {
namespace {

struct Spelling {
  std::string_view text;
  std::size_t rows = 0;
  std::u32string key = {};
};

/// Gives all words for yes one key and all for no another, if the column has nothing else.
bool unify_truths(std::vector<Spelling>& spellings) {
  // Yes and no in turn. A single letter counts only beside its word, since F and N may be two classes.
  using Words = std::array<std::u32string_view, 6>;
  for (const Words& words :
       {Words{U"yes", U"no", U"true", U"false", U"1", U"0"}, Words{U"yes", U"no", U"y", U"n", U"1", U"0"},
        Words{U"true", U"false", U"t", U"f", U"1", U"0"}}) {
    const auto place = [&](const Spelling& s) { return std::ranges::find(words, s.key) - words.begin(); };
    if (std::ranges::any_of(spellings, [&](const Spelling& s) { return place(s) == std::ssize(words); }))
      continue;
    for (Spelling& spelling : spellings) spelling.key = words[place(spelling) % 2];
    return true;
  }
  return false;
}

/// Each spelling's level, and each level's commonest spelling.
struct Levels {
  explicit Levels(const std::vector<Spelling>& spellings) {
    std::unordered_map<std::u32string_view, std::int32_t> known;
    for (const Spelling& spelling : spellings) {
      const auto [entry, is_new] = known.try_emplace(spelling.key, static_cast<std::int32_t>(names.size()));
      if (is_new) names.push_back(&spelling);
      if (spelling.rows > names[entry->second]->rows) names[entry->second] = &spelling;
      of_spelling.push_back(entry->second);
    }
  }

  std::vector<std::int32_t> of_spelling;
  std::vector<const Spelling*> names;
};

/// Genotypes (AA, Aa, aa) and alphabets have nothing but case to tell their values apart.
bool is_told_by_case(const std::vector<Spelling>& spellings, const Levels& levels) {
  const auto is_short = [](const Spelling& s) { return s.text.size() <= 2 && trim_spaces(s.text) == s.text; };
  const std::size_t merged = spellings.size() - levels.names.size();
  return merged > 0 && std::ranges::all_of(spellings, is_short) && (levels.names.size() == 1 || merged >= 10);
}

Remark remark_on_merging(const Column& column, const std::vector<Spelling>& spellings, const Levels& levels) {
  std::size_t s = 0;
  while (levels.names[levels.of_spelling[s]] == &spellings[s]) ++s;
  const std::size_t others = spellings.size() - levels.names.size() - 1;
  return {
      fmt::format("In column '{}', ", excerpt(column.name)), spellings[s].text,
      fmt::format(" counts as '{}'{}.", excerpt(column.levels[levels.of_spelling[s]]),
                  others > 0 ? fmt::format(", and {} more spelling(s) are merged likewise", others) : "")};
}

}  // namespace

bool encode_if_category(Column& column, std::span<const TextRun> runs, std::vector<Remark>& remarks) {
  if (!std::ranges::all_of(runs, &TextRun::is_coded)) return false;
  std::unordered_map<std::string_view, std::size_t> places;
  std::vector<Spelling> spellings;
  std::size_t present = 0;
  for (const TextRun& run : runs) {
    const std::vector<std::size_t> counts = run.counts();
    for (std::size_t v = 0; v < counts.size(); ++v) {
      if (run.values()[v].empty()) continue;
      const auto [entry, is_new] = places.try_emplace(run.values()[v], spellings.size());
      if (is_new) spellings.push_back({entry->first});
      spellings[entry->second].rows += counts[v];
      present += counts[v];
    }
    if (spellings.size() > max_levels) return false;
  }
  // Long texts are no one's typed classes, and their keys would be large.
  for (Spelling& s : spellings)
    s.key = s.text.size() <= 200 ? spelling_key(s.text) : std::u32string{U'\0', char32_t(places[s.text])};
  const bool is_truth = unify_truths(spellings);
  Levels levels(spellings);
  const bool keeps_case = !is_truth && is_told_by_case(spellings, levels);
  if (keeps_case) {
    for (Spelling& spelling : spellings) spelling.key.assign(spelling.text.begin(), spelling.text.end());
    levels = Levels(spellings);
  }
  if (!is_truth && 2 * levels.names.size() > present) return false;

  for (const Spelling* name : levels.names) column.levels.emplace_back(trim_spaces(name->text));
  const std::size_t rows = count_rows(runs);
  column.codes.reserve(rows);
  prefer_huge_pages(column.codes.data(), rows * sizeof(std::int32_t));
  column.codes.resize(rows);
  std::int32_t* code = column.codes.data();
  std::vector<std::int32_t> level_of;
  for (const TextRun& run : runs) {
    level_of.clear();
    for (const std::string_view value : run.values())
      level_of.push_back(value.empty() ? Column::missing_code : levels.of_spelling[places[value]]);
    run.for_each_row([&](std::size_t v) { *code++ = level_of[v]; });
  }
  if (keeps_case) {
    remarks.push_back({fmt::format("In column '{}', capitals and small letters count as different values.",
                                   excerpt(column.name))});
  }
  if (levels.names.size() < spellings.size()) remarks.push_back(remark_on_merging(column, spellings, levels));
  return true;
}

}  // namespace lanewise
