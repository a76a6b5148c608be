// What a map's page holds: a short description in JSON, which points into an archive of the bulk.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "io/column.hpp"
#include "io/json_text.hpp"
#include "lanewise/map.hpp"
#include "map/details.hpp"
#include "map/page/choose.hpp"
#include "map/palette.hpp"
#include "page/shell.hpp"

namespace lanewise::page {
namespace {

using nlohmann::json;

// In this order, each script finds the classes and constants that it needs as it loads.
// clang-format off
constexpr Shell map_shell{"lanewise map",
#include "embedded/map/page.html.inc"
,
#include "embedded/map/page.css.inc"
,
#include "embedded/map/columns.js.inc"
#include "embedded/map/images.js.inc"
#include "embedded/map/atlas.js.inc"
#include "embedded/map/colouring.js.inc"
#include "embedded/map/telling.js.inc"
#include "embedded/map/query.js.inc"
#include "embedded/map/search.js.inc"
#include "embedded/map/export.js.inc"
#include "embedded/map/widgets.js.inc"
#include "embedded/map/legend.js.inc"
#include "embedded/map/rows.js.inc"
#include "embedded/map/panel.js.inc"
#include "embedded/map/about.js.inc"
#include "embedded/map/marks.js.inc"
#include "embedded/map/app.js.inc"
};
// clang-format on

/// Deflated, for up to a million rows. In base 85 it is a quarter more: just under 30 MB.
constexpr std::size_t archive_room = 23'400'000;
/// For the columns of a table that is too wide to go in whole anyway.
constexpr std::size_t wide_room = 6'000'000;
constexpr std::size_t most_cells = 5'000'000, most_links = 3'000'000;

class Contents {
 public:
  Contents(const Table& table, const MapResult& result, const Executor& executor)
      : table_(table), result_(result), details_(*result.details), executor_(executor) {}

  std::string page() {
    describe();
    add_places();
    add_neighbors();
    add_clusters();
    const auto pixels = find_pixels(table_);
    if (pixels) add_images(*pixels);
    add_columns(pixels);
    data_["archive"] = {{"size", archive_.size()}, {"deflated", archive_.deflated_size()}};
    return map_shell.wrap(json_text(data_), archive_);
  }

 private:
  json add(const Piece& piece) {
    return {{"at", archive_.add(piece)}, {"count", piece.count}, {"planes", piece.planes}};
  }

  json add_each(std::size_t count, const auto& value_of) {
    std::vector<std::uint64_t> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = value_of(i);
    return add(pack_wholes(values));
  }

  json list_names(const std::vector<std::size_t>& columns) const {
    constexpr std::size_t most_listed = 60;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(columns.size(), most_listed); ++i)
      names.push_back(table_.columns[columns[i]].name);
    return {{"count", columns.size()}, {"names", names}};
  }

  void describe() {
    is_used_.resize(table_.columns.size());
    for (const std::size_t c : details_.columns) is_used_[c] = true;
    std::vector<std::size_t> unused;
    for (std::size_t c = 0; c < is_used_.size(); ++c) {
      if (!is_used_[c] && c != result_.label) unused.push_back(c);
    }
    const std::filesystem::path source(table_.source);
    data_ = {{"title", (source.has_filename() ? source : source.parent_path()).filename().string()},
             {"rows", table_.rows},
             {"tableColumns", table_.columns.size()},
             {"used", list_names(details_.columns)},
             {"unused", list_names(unused)},
             {"notes", result_.report.notes},
             {"doubt", result_.has_real_clusters ? "" : doubt_about_clusters(result_)},
             {"palettes", {{"light", light_palette.categories}, {"dark", dark_palette.categories}}}};
    data_["notes"].push_back(
        fmt::format("t-SNE ran {} iterations ({}).", result_.layout.iterations, result_.layout.stop_reason));
    if (result_.label) {
      data_["label"] = {{"name", table_.columns[*result_.label].name},
                        {"agreement", result_.adjusted_rand ? json(*result_.adjusted_rand) : json()}};
    }
  }

  void add_places() {
    const std::vector<float>& xy = result_.layout.positions;
    const auto range = std::ranges::minmax(xy);
    const double steps = table_.rows > 100'000 ? 0xFFFF : 0xFFFFF;
    const double scale = steps / std::max<double>(range.max - range.min, 1e-20);
    for (const std::size_t axis : {0, 1}) {
      data_["places"].push_back(add_each(table_.rows, [&](std::size_t row) {
        return std::lrint((xy[2 * row + axis] - range.min) * scale);
      }));
    }
  }

  void add_neighbors() {
    const std::size_t judged = details_.neighbors.columns();
    const std::size_t listed = std::min(judged, std::max<std::size_t>(most_links / table_.rows, 1));
    data_["neighbours"] = {
        {"judged", judged},
        {"listed", listed},
        {"meanKept", result_.neighbors_kept},
        {"kept", add_each(table_.rows, [&](std::size_t row) { return details_.neighbors_kept[row]; })},
        {"rows", add_each(table_.rows * listed,
                          [&](std::size_t i) { return details_.neighbors[i / listed][i % listed]; })}};
  }

  /// A bit for each row where the rule and the cluster disagree. The page's own numbers may be rounded, so it
  /// could not test the rule on them.
  Piece misfits_of(std::size_t cluster) const {
    std::string bits(ceil_div(table_.rows, 8), 0);
    for (std::size_t row = 0; row < table_.rows; ++row) {
      const bool matches = std::ranges::all_of(details_.conditions[cluster], [&](const Condition& condition) {
        return condition.holds(table_.columns[condition.column], row);
      });
      if (matches != std::cmp_equal(result_.clusters[row], cluster))
        bits[row / 8] = static_cast<char>(bits[row / 8] | 1 << (row % 8));
    }
    return pack_bytes(bits);
  }

  void add_clusters() {
    data_["clusterOf"] = add_each(table_.rows, [&](std::size_t row) { return result_.clusters[row]; });
    const auto misfits = executor_.map_chunks(result_.rules.size(), 1,
                                              [&](std::size_t c, std::size_t) { return misfits_of(c); });
    for (std::size_t c = 0; c < misfits.size(); ++c) {
      const Rule& rule = result_.rules[c];
      data_["clusters"].push_back({{"name", rule.name},
                                   {"rule", rule.text},
                                   {"precision", rule.precision},
                                   {"recall", rule.recall},
                                   {"heldOut", rule.held_out},
                                   {"stability", rule.stability},
                                   {"landmark", details_.landmarks[c]},
                                   {"misfits", add(misfits[c])}});
    }
  }

  void add_images(const PixelColumns& pixels) {
    const auto thumbnails = make_thumbnails(table_, pixels, executor_);
    if (!thumbnails) {
      data_["notes"].push_back("The rows are images, but too many for the page to hold their thumbnails.");
      return;
    }
    data_["images"] = {{"at", archive_.size()},
                       {"width", thumbnails->shape.width},
                       {"height", thumbnails->shape.height},
                       {"channels", thumbnails->shape.channels},
                       {"shades", thumbnails->shades}};
    for (const Piece& piece : thumbnails->pieces) archive_.add(piece);
  }

  void add_columns(const std::optional<PixelColumns>& pixels) {
    const std::size_t most = std::clamp<std::size_t>(most_cells / table_.rows, 60, 1000);
    const std::size_t millions = std::max<std::size_t>(table_.rows, 1'000'000);
    const std::size_t whole_room = archive_room * millions / 1'000'000;
    // Thumbnails that fill the page still leave room for a label.
    std::size_t room = std::max(whole_room - std::min(whole_room, archive_.deflated_size()), whole_room / 10);
    if (table_.columns.size() > most) room = std::min(room, std::max(wide_room, 16 * table_.rows));
    const auto wanted = choose_columns(table_, result_, pixels, most, executor_);
    data_["columns"] = json::array();
    for (const PackedColumn& packed : pack_columns(table_, wanted, room, executor_)) {
      constexpr std::array codings{"decimal", "bits32", "bits64", "levels", "texts"};
      const Column& column = table_.columns[packed.index];
      data_["columns"].push_back({{"name", column.name},
                                  {"type", type_name(column)},
                                  {"used", static_cast<bool>(is_used_[packed.index])},
                                  {"pixel", pixels && pixels->contains(packed.index)},
                                  {"coding", codings[static_cast<std::size_t>(packed.coding)]},
                                  {"codes", add(packed.codes)},
                                  {"lengths", add(packed.lengths)},
                                  {"letters", add(packed.letters)},
                                  {"base", packed.base},
                                  {"decimals", packed.decimals},
                                  {"tick", packed.tick},
                                  {"rounded", packed.is_rounded},
                                  {"cutAt", packed.cut_at.value_or(0)}});
    }
  }

  const Table& table_;
  const MapResult& result_;
  const MapDetails& details_;
  const Executor& executor_;
  std::vector<bool> is_used_;
  json data_;
  Archive archive_;
};

}  // namespace
}  // namespace lanewise::page

namespace lanewise {

std::string map_page(const Table& table, const MapResult& result, const Context& context) {
  const auto is_in_table = [&](std::size_t column) { return column < table.columns.size(); };
  if (!result.details || result.clusters.size() != table.rows ||
      result.details->neighbors_kept.size() != table.rows ||
      !std::ranges::all_of(result.details->columns, is_in_table) || !is_in_table(result.label.value_or(0)))
    throw InputError("map_page: the map was not made from this table");
  return page::Contents(table, result, Executor(context)).page();
}

}  // namespace lanewise
