#include "sim/xyz_writer.hpp"

#include <fmt/core.h>

#include <charconv>

namespace lanewise::sim {
namespace {

/// With as many digits as read back to the same number.
template <class T>
void append_field(std::string& line, T value) {
  char text[32] = " ";
  line.append(text, std::to_chars(text + 1, std::end(text), value).ptr);
}

void append_vector(std::string& line, const MatrixView& view, std::size_t row) {
  for (const double value : vector_at(view, row))
    std::holds_alternative<const float*>(view.data) ? append_field(line, static_cast<float>(value))
                                                    : append_field(line, value);
}

/// append(text, index) adds one line.
template <class Append>
void write_lines(std::size_t count, const Executor& executor,
                 const std::function<void(std::string_view)>& write, const Append& append) {
  constexpr std::size_t most_at_once = 1 << 17;
  for (std::size_t first = 0; first < count; first += most_at_once) {
    const auto format = [&](std::size_t begin, std::size_t end) {
      std::string text;
      for (std::size_t i = first + begin; i < first + end; ++i) append(text, i), text += '\n';
      return text;
    };
    for (const std::string& text : executor.map_chunks(std::min(most_at_once, count - first), 1024, format))
      write(text);
  }
}

}  // namespace

void write_xyz(const Frame& frame, std::size_t step, double time, const Executor& executor,
               const std::function<void(std::string_view)>& write) {
  const MatrixView& spins = frame.spins;
  const bool is_lattice = spins.rows > 0;
  const std::optional<Vec3> box = is_lattice ? Vec3(spins.columns, spins.rows, 1) : frame.box;
  write(fmt::format(
      "{}\n{}Properties=species:S:1:pos:R:3:{}{} Time={:.15g} step={} pbc=\"{}\"\n", frame.count(),
      box ? fmt::format("Lattice=\"{} 0 0 0 {} 0 0 0 {}\" ", (*box)[0], (*box)[1], (*box)[2]) : "",
      is_lattice ? "spin:I:1" : "velo:R:3:id:I:1", frame.masses.empty() ? "" : ":masses:R:1", time, step,
      is_lattice ? "T T F"
      : box      ? "T T T"
                 : "F F F"));
  write_lines(spins.rows * spins.columns, executor, write, [&](std::string& line, std::size_t i) {
    line += 'X';
    append_field(line, i % spins.columns), append_field(line, i / spins.columns);
    line += std::get<const std::int8_t*>(spins.data)[i] > 0 ? " 0 1" : " 0 -1";
  });
  for (const Frame::Run& run : frame.alive) {
    write_lines(run.count, executor, write, [&](std::string& line, std::size_t i) {
      line += frame.species->of(run.row + i);
      append_vector(line, frame.positions, run.row + i), append_vector(line, frame.velocities, run.row + i);
      append_field(line, run.id + i * run.id_step + 1);
      if (!frame.masses.empty()) append_field(line, frame.masses[run.row + i]);
    });
  }
}

}  // namespace lanewise::sim
