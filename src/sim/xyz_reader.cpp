// A frame of XYZ is a count, a line of remarks and a line for each particle. In extended XYZ the remarks are
// pairs of key=value, and `Properties` names the columns.
#include <fmt/format.h>

#include "io/lines.hpp"
#include "sim/bodies.hpp"

namespace lanewise::sim {
namespace {

/// Unlike `take_line`, it does not skip empty ones.
std::string_view take_any_line(std::string_view& text) {
  const std::string_view line = take_run(text, [](char c) { return !is_line_end(c); });
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::vector<std::string_view> fields_of(std::string_view line, std::string_view gaps = " \t") {
  std::vector<std::string_view> fields;
  const auto is_gap = [&](char c) { return gaps.find(c) != std::string_view::npos; };
  for (std::string_view field; !(field = take_between(line, is_gap)).empty();) fields.push_back(field);
  return fields;
}

/// Empty if the remarks have no such key, in any case.
std::string_view remark_value(std::string_view remarks, std::string_view key) {
  const std::string lower = lower_case(remarks);
  for (std::size_t at = lower.find(key); at != std::string::npos; at = lower.find(key, at + 1)) {
    std::string_view rest = trim_spaces(remarks.substr(at + key.size()));
    if ((at > 0 && lower[at - 1] > ' ') || !take_prefix(rest, "=")) continue;
    rest = trim_spaces(rest);
    if (!rest.starts_with('"') && !rest.starts_with('\'')) return take_field(rest);
    return rest.substr(1, rest.find(rest[0], 1) - 1);
  }
  return {};
}

class XyzFrame {
 public:
  XyzFrame(const Source& text, std::string_view remarks, Executor& executor) : text_(text) {
    read_lattice(remark_value(remarks, "lattice"));
    bodies.is_open = lower_case(remark_value(remarks, "pbc")).find('f') != std::string::npos;
    std::string properties = lower_case(remark_value(remarks, "properties"));
    constexpr std::string_view apart = "vx:r:1:vy:r:1:vz:r:1";
    if (const std::size_t at = properties.find(apart); at != std::string::npos)
      properties.replace(at, apart.size(), "velo:r:3");
    const std::vector<std::string_view> parts = fields_of(properties, ":");
    std::vector<std::string> unused;
    is_plain_ = parts.empty();
    if (is_plain_) columns_ = {{"species", 0}, {"pos", 1}}, width_ = 4;
    const std::map<std::string, std::pair<std::string, std::size_t>> meanings{
        {"species", {"species", 1}}, {"element", {"species", 1}},
        {"pos", {"pos", 3}},         {"positions", {"pos", 3}},
        {"velo", {"velo", 3}},       {"vel", {"velo", 3}},
        {"velocity", {"velo", 3}},   {"velocities", {"velo", 3}},
        {"momenta", {"momenta", 3}}, {"mass", {"mass", 1}},
        {"masses", {"mass", 1}},     {"charge", {"charge", 1}},
        {"charges", {"charge", 1}},  {"initial_charges", {"charge", 1}}};
    for (std::size_t i = 0; i < parts.size(); i += 3) {
      const std::size_t width =
          i + 2 < parts.size() ? parse_whole<std::uint16_t>(parts[i + 2]).value_or(0) : 0;
      const auto meaning = meanings.find(std::string(parts[i]));
      if (width == 0 || (meaning != meanings.end() && meaning->second.second != width))
        refuse_line(text, remarks, "'Properties' cannot be read; write it as in species:S:1:pos:R:3");
      if (meaning != meanings.end())
        columns_[meaning->second.first] = width_;
      else if (parts[i] != "id" && unused.size() < 12)
        unused.push_back(excerpt(parts[i]));
      width_ += width;
    }
    if (!columns_.contains("pos")) refuse_line(text, remarks, "'Properties' has no positions; add pos:R:3");
    bodies.has_momenta =
        columns_.contains("momenta") && !columns_.contains("mass") && !columns_.contains("velo");
    if (bodies.has_momenta) columns_["velo"] = columns_["momenta"];
    if (!unused.empty())
      executor.note(
          fmt::format("These properties of {} are not used: {}.", text.name, fmt::join(unused, ", ")));
  }

  void add(std::string_view line) {
    fields_ = fields_of(line);
    if (is_plain_ && bodies.size() == 0 && fields_.size() == 3) columns_ = {{"pos", 0}}, width_ = 3;
    if (fields_.size() < width_ || (!is_plain_ && fields_.size() > width_))
      refuse_line(text_, line,
                  fmt::format("this line has {} fields, and a particle has {}; check it and the count above",
                              fields_.size(), width_));
    has_more_columns |= fields_.size() > width_;
    bodies.positions.push_back(vector("pos"));
    if (columns_.contains("mass")) bodies.masses.push_back(number(fields_[columns_["mass"]]));
    if (columns_.contains("charge")) bodies.charges.push_back(number(fields_[columns_["charge"]]));
    if (columns_.contains("velo"))
      bodies.velocities.push_back(vector("velo"));
    else if (columns_.contains("momenta") && columns_.contains("mass"))
      bodies.velocities.push_back((bodies.masses.back() > 0 ? 1 / bodies.masses.back() : 0) *
                                  vector("momenta"));
    if (!columns_.contains("species")) return;
    const auto [entry, is_new] = codes_.emplace(fields_[columns_["species"]], codes_.size());
    if (is_new) bodies.species.names.emplace_back(entry->first);
    bodies.species.codes.push_back(entry->second);
  }

  Bodies bodies;
  bool has_more_columns = false;

 private:
  /// Also with Fortran's D for the exponent, or a decimal comma.
  double number(std::string_view field) const {
    std::string plain(field);
    std::ranges::replace_if(
        plain, [](char c) { return to_lower(c) == 'd'; }, 'e');
    std::ranges::replace(plain, ',', '.');
    const auto value = parse_signed(plain);
    if (!value || !std::isfinite(*value))
      refuse_line(text_, field, fmt::format("'{}' is not a finite number; correct it", excerpt(field)));
    return *value;
  }

  Vec3 vector(const std::string& name) {
    const std::size_t first = columns_[name];
    return {number(fields_[first]), number(fields_[first + 1]), number(fields_[first + 2])};
  }

  void read_lattice(std::string_view value) {
    if (value.empty()) return;
    const std::vector<std::string_view> cells = fields_of(value);
    if (cells.size() != 9) refuse_line(text_, value, "'Lattice' must be nine numbers in quotes");
    const Vec3 box(number(cells[0]), number(cells[4]), number(cells[8]));
    // A box that is skewed or flat is left out, and the model says so if it needs one.
    for (std::size_t i = 0; i < 9; ++i)
      if (i % 4 == 0 ? number(cells[i]) <= 0 : std::abs(number(cells[i])) > 1e-9 * length(box)) return;
    bodies.box = box;
  }

  const Source& text_;
  bool is_plain_ = true;
  std::map<std::string, std::size_t> columns_;
  std::size_t width_ = 0;
  std::vector<std::string_view> fields_;
  std::map<std::string_view, std::uint32_t> codes_;
};

}  // namespace

Bodies read_xyz(const Source& text, Executor& executor) {
  std::string_view rest = text.bytes, remarks, body;
  std::size_t frames = 0;
  for (std::string_view line; !(line = take_line(rest)).empty(); ++frames) {
    executor.check_cancelled();
    const auto count = parse_whole<std::size_t>(trim_spaces(line));
    if (!count) {
      refuse_line(text, line,
                  frames == 0
                      ? "an XYZ file starts with the number of its particles; give a table another ending"
                      : "the frame above has more particles than its count says; correct the count");
    }
    take_any_line(rest);
    remarks = take_any_line(rest);
    body = rest;
    for (std::size_t row = 0; row < *count; ++row) {
      if (take_line(rest).empty())
        refuse_line(
            text, line,
            fmt::format(
                "the count is {}, but only {} particles follow the line of remarks; the file may be cut off",
                *count, row));
    }
    body.remove_suffix(rest.size());
  }
  if (frames > 1)
    executor.note(fmt::format("{} has {} frames; the run starts from the last.", text.name, frames));
  XyzFrame frame(text, remarks, executor);
  std::string_view lines = body;
  for (std::string_view line; !(line = take_line(lines)).empty();) {
    executor.check_cancelled();
    frame.add(line);
  }
  if (frame.has_more_columns)
    executor.note(fmt::format(
        "{} has columns after x, y and z that no 'Properties' names, so they are not used.", text.name));
  frame.bodies.place = [text, body](std::size_t row) {
    std::string_view below = body, line;
    for (std::size_t i = 0; i <= row; ++i) line = take_line(below);
    return fmt::format("{}, line {}", text.name, line_at(text.bytes, line.data() - text.bytes.data()));
  };
  return std::move(frame.bodies);
}

}  // namespace lanewise::sim
