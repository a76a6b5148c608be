// From the top: the title, the map with either the label's map or the legend beside it, the rest of the
// legend in two columns, and how far to trust it all.
#include "map/figure/figure.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <set>

#include "figure/font.hpp"
#include "map/details.hpp"
#include "map/figure/classes.hpp"
#include "map/palette.hpp"

namespace lanewise {
namespace figure {
namespace {

constexpr float sheet_width = 2400, margin = 60, gutter = 50, full_width = sheet_width - 2 * margin;
constexpr float half_width = (full_width - gutter) / 2;
constexpr float title_size = 54, name_size = 35, small_size = 29;
constexpr std::size_t most_listed = 40, most_named_on_the_map = 16;
constexpr std::uint32_t warning_ink = 0xA83200;

std::string counted_with_commas(std::size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(number), noun, number == 1 ? "" : "s");
}

/// With a real sign for "at most", and no line break beside a sign.
std::string typeset(std::string rule) {
  for (const auto& [plain, fine] :
       {std::pair<std::string_view, std::string_view>{" <= ", "\u00A0≤\u00A0"}, {" > ", "\u00A0>\u00A0"}}) {
    for (std::size_t at = 0; (at = rule.find(plain, at)) != std::string::npos;)
      rule.replace(at, plain.size(), fine);
  }
  return rule;
}

/// One cluster in the legend.
class Entry {
 public:
  Entry(const Rule& rule, std::size_t rows, float width)
      : color_(light_palette[rule.cluster]),
        name_(fmt::format("{}  {}", rule.cluster, rule.name), name_size, width - indent, 2),
        rule_(typeset(rule.text), small_size, width - indent, 4),
        scores_(fmt::format("{} · precision {:.2f} · recall {:.2f} · stability {:.2f}",
                            counted_with_commas(rows, "row"), rule.precision, rule.recall, rule.stability),
                small_size - 3, width - indent, 2) {}

  float height() const { return name_.height() + rule_.height() + scores_.height() + 26; }

  void draw(Canvas& canvas, Point at) const {
    canvas.disc({at.x + 15, at.y + 23}, 15, {color_});
    name_.draw(canvas, {at.x + indent, at.y}, ink);
    rule_.draw(canvas, {at.x + indent, at.y + name_.height()}, ink);
    scores_.draw(canvas, {at.x + indent, at.y + name_.height() + rule_.height() + 2}, faint_ink);
  }

 private:
  static constexpr float indent = 46;

  std::uint32_t color_;
  Text name_, rule_, scores_;
};

class Sheet {
 public:
  Sheet(const FigureSource& source, const MapResult& result, const Executor& executor)
      : source_(source), result_(result), executor_(executor), sizes_(cluster_sizes(result)) {}

  std::string draw() {
    write(source_.title.empty() ? "Map" : source_.title, title_size, ink, 2);
    write(fmt::format("t-SNE map of {} in {}", counted_with_commas(result_.clusters.size(), "row"),
                      counted_with_commas(sizes_.size(), "k-means cluster")),
          name_size, faint_ink);
    if (!result_.has_real_clusters)
      write(fmt::format("No real clusters were found. {}", doubt_about_clusters(result_)), name_size,
            warning_ink, 2);
    top_ += 26;
    std::span<const Rule> rules = std::span(result_.rules).first(std::min(sizes_.size(), most_listed));
    if (source_.label_name.empty()) {
      rules = draw_map_and_legend(rules);
    } else {
      draw_two_maps();
    }
    draw_legend_below(rules);
    if (sizes_.size() > most_listed)
      write(
          fmt::format("Not listed: {}.", counted_with_commas(sizes_.size() - most_listed, "smaller cluster")),
          small_size, ink);
    draw_trust();
    return canvas_.png(static_cast<int>(top_ + margin));
  }

 private:
  void write(std::string_view words, float size, std::uint32_t color, std::size_t most_lines = 1) {
    const Text text(words, size, full_width, most_lines);
    text.draw(canvas_, {margin, top_}, color);
    top_ += text.height();
  }

  void draw_clusters(const Box& frame) {
    std::vector<Look> looks;
    for (const Rule& rule : result_.rules) {
      Look& look = looks.emplace_back(Look{light_palette[rule.cluster]});
      if (sizes_.size() <= most_named_on_the_map)
        look.tags.push_back(fmt::format("{}  {}", rule.cluster, rule.name));
      if (rule.cluster < most_listed) look.tags.push_back(std::to_string(rule.cluster));
    }
    const std::vector<std::uint32_t> keys(result_.clusters.begin(), result_.clusters.end());
    draw_scatter(canvas_, frame, result_.layout.positions, Groups(keys, looks.size()), looks, executor_);
  }

  /// Returns the rules that found no room beside the map.
  std::span<const Rule> draw_map_and_legend(std::span<const Rule> rules) {
    constexpr float width = 1330;
    const Box frame{margin, top_, width, frame_height(result_.layout.positions, width)};
    draw_clusters(frame);
    const float left = frame.right() + gutter;
    for (; !rules.empty(); rules = rules.subspan(1)) {
      const Entry entry(rules[0], sizes_[rules[0].cluster], sheet_width - margin - left);
      if (top_ + entry.height() > frame.top + width + 60) break;
      entry.draw(canvas_, {left, top_});
      top_ += entry.height();
    }
    top_ = std::max(top_, frame.bottom() + 36);
    return rules;
  }

  void draw_two_maps() {
    const float left = margin + half_width + gutter;
    Text("By cluster", name_size, half_width).draw(canvas_, {margin, top_}, ink);
    Text(fmt::format("By {}", source_.label_name), name_size, half_width).draw(canvas_, {left, top_}, ink);
    top_ += 56;
    const float height = frame_height(result_.layout.positions, half_width);
    draw_clusters({margin, top_, half_width, height});
    const Classes classes = shown_classes(source_.label, source_.has_ramp, result_.clusters);
    draw_scatter(canvas_, {left, top_, half_width, height}, result_.layout.positions, classes.groups,
                 classes.looks, executor_);
    top_ += height + 16;

    constexpr float swatch = 34, line_height = 42;
    float pen = left;
    for (std::size_t c = 0; c < classes.names.size(); ++c) {
      const Text name(classes.names[c], small_size, 0.75F * half_width);
      const Text size(fmt::format("({})", counted_with_commas(classes.groups[c].size(), "row")),
                      small_size - 3, half_width);
      const float width = swatch + name.width() + 12 + size.width();
      if (pen + width > left + half_width) pen = left, top_ += line_height;
      canvas_.disc({pen + 12, top_ + 19}, 12, {classes.looks[c].color});
      name.draw(canvas_, {pen + swatch, top_}, ink);
      size.draw(canvas_, {pen + swatch + name.width() + 12, top_ + 3}, faint_ink);
      pen += width + 30;
    }
    top_ += line_height + 16;
    draw_divider();
  }

  void draw_legend_below(std::span<const Rule> rules) {
    std::vector<Entry> entries;
    float all = 0;
    for (const Rule& rule : rules)
      all += entries.emplace_back(rule, sizes_[rule.cluster], half_width).height();
    std::array<float, 2> filled{};
    for (const Entry& entry : entries) {
      const std::size_t column = filled[1] > 0 || filled[0] + entry.height() / 2 > all / 2 + 10 ? 1 : 0;
      entry.draw(canvas_,
                 {margin + static_cast<float>(column) * (half_width + gutter), top_ + filled[column]});
      filled[column] += entry.height();
    }
    top_ += std::ranges::max(filled);
  }

  void draw_divider() {
    canvas_.line({margin, top_}, {margin + full_width, top_}, 2, {rule_ink});
    top_ += 22;
  }

  void draw_trust() {
    draw_divider();
    std::string words = fmt::format(
        "The map keeps {:.0f}% of each row's nearest neighbours; distances between far groups mean little. "
        "Precision is the share of a rule's rows that are in its cluster, and recall the share of the "
        "cluster that "
        "it finds. Stability is how well a cluster comes back with other seeds and samples, from 0 to 1.",
        100 * result_.neighbors_kept);
    if (result_.adjusted_rand)
      words +=
          fmt::format(" Clusters and label agree at {:.2f} (adjusted Rand index).", *result_.adjusted_rand);
    write(words, small_size - 3, faint_ink, 4);
  }

  const FigureSource& source_;
  const MapResult& result_;
  const Executor& executor_;
  std::vector<std::size_t> sizes_;
  Canvas canvas_{static_cast<int>(sheet_width)};
  /// Where the next thing goes.
  float top_ = margin - 14;
};

/// Two values, or many that count up from 0 or 1, as digits do. The page has the same rule.
bool are_class_codes(const std::vector<std::string>& names) {
  if (names.size() <= 7) return names.size() <= 2;
  std::size_t next = names[0] == "0" ? 0 : 1;
  return std::ranges::all_of(names, [&](const std::string& name) { return name == std::to_string(next++); });
}

/// Python's callers can change a map's arrays before they save it.
bool is_whole(const FigureSource& source, const MapResult& result) {
  const std::set<std::int32_t> clusters(result.clusters.begin(), result.clusters.end());
  const std::vector<std::int32_t>& codes = source.label.codes;
  return !clusters.empty() && *clusters.begin() == 0 && *clusters.rbegin() == std::ssize(clusters) - 1 &&
         clusters.size() == result.rules.size() &&
         result.layout.positions.size() == 2 * result.clusters.size() &&
         std::ranges::all_of(result.layout.positions, [](float value) { return std::abs(value) < 1e15F; }) &&
         (source.label_name.empty() || codes.size() == result.clusters.size()) &&
         std::ranges::all_of(
             codes, [&](std::int32_t code) { return code >= -1 && code < std::ssize(source.label.names); });
}

}  // namespace
}  // namespace figure

FigureSource figure_source(const Table& table, const MapResult& result) {
  std::filesystem::path path(table.source);
  FigureSource source{(path.has_filename() ? path : path.parent_path()).filename().string(), {}, {}};
  if (result.label) {
    source.label_name = table.columns[*result.label].name;
    constexpr std::size_t shades = 8;
    const Column& label = table.columns[*result.label];
    source.label = group_labels(label, table.rows, light_palette.categories.size());
    source.has_ramp = is_ordered(label) && !figure::are_class_codes(source.label.names);
    if (source.has_ramp) source.label = group_labels(label, table.rows, shades);
  }
  return source;
}

std::string draw_figure(const FigureSource& source, const MapResult& result, Executor& executor) {
  if (!figure::is_whole(source, result))
    throw InputError("figure: the map's positions, clusters and rules no longer fit each other");
  const auto is_drawable = [](const Rule& rule) { return figure::can_draw(rule.name + rule.text); };
  if (!figure::can_draw(source.title + source.label_name) ||
      !std::ranges::all_of(result.rules, is_drawable) ||
      !std::ranges::all_of(source.label.names, figure::can_draw)) {
    executor.note(
        "The figure draws Latin, Greek and Cyrillic text, and has boxes for some of this table's characters. "
        "The page's own PNG export uses the browser's fonts.");
  }
  return figure::Sheet(source, result, executor).draw();
}

}  // namespace lanewise
