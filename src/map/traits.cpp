#include "map/traits.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/cells.hpp"
#include "io/utf8.hpp"
#include "map/ranked.hpp"
#include "map/screen.hpp"

namespace lanewise {
namespace {

/// "Biscoe" needs no column's name, but "yes", "B" and "3" do.
bool speaks_for_itself(std::string_view level) {
  constexpr std::array<std::string_view, 14> vague{"yes",     "true", "false", "none",   "other",
                                                   "unknown", "low",  "high",  "medium", "normal",
                                                   "good",    "bad",  "small", "large"};
  const auto letters = std::ranges::count_if(level, [](char c) { return is_letter(c) || (c & 0x80) != 0; });
  return letters >= 3 && std::ranges::count(vague, lower_case(level)) == 0;
}

/// "Body Mass (g)" is high in any unit.
std::string_view without_unit(std::string_view name) {
  const std::size_t open = name.ends_with(')') ? name.rfind(" (") : std::string_view::npos;
  return open == std::string_view::npos || open == 0 ? name : name.substr(0, open);
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t end = 0; !(text = trim_spaces(text.substr(end))).empty();)
    words.push_back(text.substr(0, end = std::min(text.find(' '), text.size())));
  return words;
}

/// Long names in one table tend to share their first or last words, so what lies between is kept.
std::string telling_part(std::string_view name, std::span<const std::string_view> names) {
  if (short_words(name) == name) return std::string(name);
  const auto words = split_words(name);
  std::size_t head = 0, tail = 0;
  for (const std::string_view other_name : names) {
    const auto other = split_words(other_name);
    const std::size_t first = std::ranges::mismatch(words, other).in1 - words.begin();
    if (first < 2 || first == words.size()) continue;
    const std::size_t last =
        std::mismatch(words.rbegin(), words.rend(), other.rbegin(), other.rend()).first - words.rbegin();
    if (first > head) std::tie(head, tail) = std::pair(first, std::min(last, words.size() - first - 1));
  }
  if (head == 0) return short_words(name);
  const std::string part = short_words({words[head].begin(), words[words.size() - 1 - tail].end()});
  // A long first word is more likely the subject than the start of a question.
  return words[0].size() < 5 ? part : short_words(words[0]).append(": ").append(part);
}

}  // namespace

std::string short_words(std::string_view text) {
  constexpr std::size_t head = 18, tail = 13;
  std::string words(trim_spaces(text));
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!continues_character(words[i])) starts.push_back(i);
    if (static_cast<unsigned char>(words[i]) < ' ' || words[i] == 0x7F) words[i] = ' ';
  }
  if (starts.size() <= head + tail + 3) return words;
  std::string_view first = std::string_view(words).substr(0, starts[head]);
  std::string_view last = std::string_view(words).substr(starts[starts.size() - tail]);
  if (const std::size_t blank = first.rfind(' '); blank != first.npos && blank >= 5)
    first = first.substr(0, blank);
  if (const std::size_t blank = last.find(' '); blank < last.size() - 4) last.remove_prefix(blank);
  while (last.size() > 1 && (last[0] == ' ' || last[0] == '-')) last.remove_prefix(1);
  return std::string(first).append("… ").append(last);
}

Traits::Traits(const Table& table, std::span<const std::size_t> columns, const Groups& clusters,
               const Random& random, const Executor& executor) {
  for (std::size_t c = 0; c < clusters.size(); ++c) sizes_.push_back(clusters[c].size());
  const Strata sample = sample_clusters(clusters, 3000, 50, random);
  const auto tried = screen_columns(table, columns, sample.rows, clusters.keys(), clusters.size(), executor);
  std::vector<std::string_view> names;
  for (const std::uint32_t place : tried) {
    const Column& column = table.columns[columns[place]];
    names.push_back(without_unit(column.name));
    for (const std::string& level : column.levels) ++columns_with_level_[level];
  }
  for (auto& found : executor.map_chunks(tried.size(), 1, [&](std::size_t i, std::size_t) {
         return traits_of(table.columns[columns[tried[i]]], columns[tried[i]], telling_part(names[i], names),
                          sample);
       })) {
    std::ranges::move(found, std::back_inserter(traits_));
  }
}

std::vector<Traits::Trait> Traits::traits_of(const Column& column, std::size_t index, const std::string& name,
                                             const Strata& sample) const {
  const RankedColumn ranked = rank_column(column, sample.rows);
  const std::size_t gap = ranked.values.size();
  const auto mean_by_cluster = [&](const auto& value_of_rank) {
    std::vector<double> means(sizes_.size());
    for (std::size_t i = 0; i < sample.rows.size(); ++i)
      means[sample.clusters[i]] +=
          value_of_rank(ranked.ranks[i]) * sample.weights[i] / sizes_[sample.clusters[i]];
    return means;
  };
  std::vector<double> weights(gap + 1);
  for (std::size_t i = 0; i < sample.rows.size(); ++i) weights[ranked.ranks[i]] += sample.weights[i];
  std::vector<Trait> traits;
  if (weights[gap] > 0)
    traits.push_back(
        {index, "no " + name, "", mean_by_cluster([&](std::size_t rank) { return rank == gap; })});
  if (ranked.categorical) {
    for (std::size_t level = 0; level < gap; ++level) {
      const std::string& whole = column.levels[static_cast<std::size_t>(ranked.values[level])];
      const std::string value = short_words(without_unit(whole));
      Trait trait{index,
                  speaks_for_itself(value) && columns_with_level_.at(whole) == 1
                      ? value
                      : fmt::format("{}: {}", name, value),
                  "", mean_by_cluster([&](std::size_t rank) { return rank == level; })};
      if (std::ranges::max(trait.levels) >= 0.5) traits.push_back(std::move(trait));
    }
    return traits;
  }
  // Twice the share of the rows below, so that the upper half leads the lower by 1.
  const double present = std::reduce(weights.begin(), weights.end() - 1);
  std::vector<double> heights(gap + 1, 1.0);
  double below = 0;
  for (std::size_t rank = 0; rank < gap; below += weights[rank++])
    heights[rank] = (2 * below + weights[rank]) / present;
  const bool is_flag = ranked.values == std::vector{0.0, 1.0};
  const bool is_wordy = std::ranges::any_of(name, is_letter);
  traits.push_back({index, is_flag && is_wordy ? name : "high " + name,
                    (is_flag && is_wordy ? "not " : "low ") + name,
                    mean_by_cluster([&](std::size_t rank) { return heights[rank]; })});
  return traits;
}

void Traits::extend(std::vector<Phrase>& name, std::size_t cluster, std::span<const std::uint32_t> rivals,
                    std::size_t most) const {
  constexpr double least_worth = 0.1, absence_worth = 0.75;
  // How much each rival still has to be told apart.
  std::vector<double> alike;
  for (const std::uint32_t rival : rivals) alike.push_back(rival == cluster ? 0 : std::sqrt(sizes_[rival]));
  const double all = std::reduce(alike.begin(), alike.end());
  const auto lead = [&](const Trait& trait, double sign, std::size_t r) {
    const double ahead = sign * (trait.levels[cluster] - trait.levels[rivals[r]]);
    if (trait.less.empty()) return ahead;
    // A category's value that sets a cluster apart says more than a number that does.
    return 0.8 * std::clamp(ahead, -1.0, 1.0) + 0.1 * ahead;
  };
  for (std::size_t added = 0; added < most; ++added) {
    const Trait* best = nullptr;
    double best_sign = 0, best_worth = (added == 0 ? 0.01 : least_worth) * all;
    for (const Trait& trait : traits_) {
      if (std::ranges::count(name, trait.column, &Phrase::column) > 0) continue;
      // A value must hold for most of the cluster.
      if (trait.less.empty() && trait.levels[cluster] < 0.6) continue;
      double worth = 0;
      for (std::size_t r = 0; r < rivals.size(); ++r) worth += alike[r] * lead(trait, 1, r);
      const double sign = worth < 0 && !trait.less.empty() ? -1 : 1;
      // What a cluster has says more than what it lacks.
      worth *= sign < 0 ? -absence_worth : 1;
      if (worth > best_worth) std::tie(best, best_sign, best_worth) = std::tuple(&trait, sign, worth);
    }
    if (best == nullptr) break;
    name.push_back({best_sign > 0 ? best->more : best->less, best->column});
    for (std::size_t r = 0; r < rivals.size(); ++r)
      alike[r] *= 1 - std::clamp(lead(*best, best_sign, r) / 0.9, 0.0, 1.0);
  }
}

}  // namespace lanewise
