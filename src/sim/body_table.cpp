// A start from a table, whose columns are found by their names.
#include <fmt/format.h>

#include "io/cells.hpp"
#include "io/gather.hpp"
#include "io/match.hpp"
#include "lanewise/table.hpp"
#include "sim/bodies.hpp"

namespace lanewise::sim {
namespace {

/// "V_x (m/s)" gives "vx".
std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name.substr(0, name.find_first_of("([/")));
  std::erase_if(bare, [](char c) { return !is_letter(c) && !is_digit(c); });
  return bare;
}

class BodyColumns {
 public:
  explicit BodyColumns(const Table& table) : table_(table), is_used_(table.columns.size()) {
    for (const Column& column : table.columns) names_.push_back(bare_name(column.name));
    if (!std::ranges::all_of(table.columns, is_unnamed, &Column::name)) return;
    if (names_.size() != 2 && names_.size() != 3 && names_.size() != 6) {
      throw InputError(
          fmt::format("{}: without a header, it is unclear what its {} columns are; name them from x, y, z, "
                      "vx, vy, vz, mass and charge",
                      table.source, names_.size()));
    }
    std::copy_n(std::array{"x", "y", "z", "vx", "vy", "vz"}.begin(), names_.size(), names_.begin());
  }

  std::optional<std::size_t> find(const std::vector<std::string>& spellings) {
    std::optional<std::size_t> found;
    for (std::size_t c = 0; c < names_.size(); ++c) {
      if (std::ranges::count(spellings, names_[c]) == 0) continue;
      if (found) {
        throw InputError(fmt::format("{}: the columns '{}' and '{}' both mean {}; keep one", table_.source,
                                     excerpt(table_.columns[*found].name), excerpt(table_.columns[c].name),
                                     spellings[0]));
      }
      found = c, is_used_[c] = true;
    }
    return found;
  }

  std::vector<double> numbers(const std::vector<std::string>& spellings) {
    const auto column = find(spellings);
    if (!column) return {};
    const Matrix<double> values = gather_numbers(table_, std::vector{*column});
    return {values.values().begin(), values.values().end()};
  }

  /// z may be left out.
  std::vector<Vec3> vectors(const std::vector<std::string>& stems, bool is_needed) {
    std::array<std::vector<double>, 3> parts;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::vector<std::string> spellings;
      for (const std::string& stem : stems)
        spellings.insert(spellings.end(), {stem + "xyz"[axis], "xyz"[axis] + stem});
      parts[axis] = numbers(spellings);
    }
    if (!is_needed && std::ranges::all_of(parts, &std::vector<double>::empty)) return {};
    if (parts[0].empty() || parts[1].empty())
      throw InputError(fmt::format(
          "{}: it has no column '{}{}'; a start has x, y, z, and may have vx, vy, vz, mass and charge",
          table_.source, stems[0], parts[0].empty() ? 'x' : 'y'));
    parts[2].resize(table_.rows);
    std::vector<Vec3> all;
    all.reserve(table_.rows);
    for (std::size_t row = 0; row < table_.rows; ++row)
      all.emplace_back(parts[0][row], parts[1][row], parts[2][row]);
    return all;
  }

  std::vector<std::string> unused() const {
    std::vector<std::string> names;
    for (std::size_t c = 0; c < is_used_.size() && names.size() < 12; ++c)
      if (!is_used_[c]) names.push_back(excerpt(table_.columns[c].name));
    return names;
  }

 private:
  const Table& table_;
  std::vector<std::string> names_;
  std::vector<bool> is_used_;
};

Species species_of(const Column& column) {
  Species species{column.levels};
  species.names.emplace_back("X");
  for (const std::int32_t code : column.codes)
    species.codes.push_back(code < 0 ? column.levels.size() : code);
  for (const std::string_view cell : column.cells)
    species.codes.push_back(species.names.size()), species.names.emplace_back(cell);
  return species;
}

}  // namespace

Bodies read_body_table(const std::string& path, Executor& executor) {
  const Table table = read_table(path, {}, {"cpu", executor.threads(), {}});
  for (const std::string& note : table.report.notes) executor.note(note);
  BodyColumns columns(table);
  Bodies bodies;
  bodies.positions = columns.vectors({"", "pos", "position", "r"}, true);
  bodies.velocities = columns.vectors({"v", "vel", "velocity"}, false);
  bodies.masses = columns.numbers({"mass", "m", "masses"});
  bodies.charges = columns.numbers({"charge", "q", "charges"});
  if (const auto column = columns.find({"species", "element", "symbol"}))
    bodies.species = species_of(table.columns[*column]);
  if (!columns.unused().empty())
    executor.note(
        fmt::format("These columns of {} are not used: {}.", path, fmt::join(columns.unused(), ", ")));
  bodies.place = [path](std::size_t row) { return fmt::format("{}, data row {}", path, row + 1); };
  return bodies;
}

}  // namespace lanewise::sim
