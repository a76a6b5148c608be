#include <fmt/core.h>

#include "cli/net.hpp"
#include "figure/chart.hpp"

namespace lanewise::cli {
namespace {

std::string statistics_summary(const NetStatistics& statistics, std::uint64_t interactions) {
  return fmt::format(
      "{} interactions in {} rounds, {:.1f} at once on average; one thread held at most {} nodes",
      interactions, statistics.rounds,
      static_cast<double>(interactions) / std::max<double>(statistics.rounds, 1), statistics.peak_nodes);
}

}  // namespace

std::string statistics_text(const NetStatistics& statistics, std::uint64_t interactions) {
  constexpr std::size_t most_columns = 64, rows = 8;
  constexpr std::array blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string text = statistics_summary(statistics, interactions) + "\n";
  const std::vector<double>& spans = statistics.parallelism;
  if (spans.empty()) return text;
  std::vector<double> columns(std::min(spans.size(), most_columns));
  for (std::size_t i = 0; i < spans.size(); ++i) {
    double& column = columns[i * columns.size() / spans.size()];
    column = std::max(column, spans[i]);
  }
  const double most = std::ranges::max(columns);
  for (std::size_t row = rows; row-- > 0;) {
    text += fmt::format("{:>12} │", row + 1 == rows   ? fmt::format("{:.0f}", most)
                                    : row + 2 == rows ? "pairs"
                                                      : "");
    for (const double column : columns)
      text += blocks[static_cast<std::size_t>(
          std::clamp(std::ceil(8 * (column / most * rows - static_cast<double>(row))), 0.0, 8.0))];
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text + fmt::format("{:14}rounds 1 to {}\n", "", statistics.rounds);
}

figure::Drawing statistics_plot(const NetStatistics& statistics, std::uint64_t interactions) {
  figure::Drawing drawing{900, 400, {}};
  drawing.shapes.emplace_back(figure::Label{
      statistics_summary(statistics, interactions), {20, 24}, figure::Anchor::start, 0x111122, 15});
  const std::vector<double>& spans = statistics.parallelism;
  const auto width = static_cast<double>(statistics.rounds_per_span),
             rounds = std::max<double>(statistics.rounds, 1);
  figure::Chart chart(
      drawing, {90, 90, 770, 250}, {0, rounds}, {0, spans.empty() ? 1 : 1.05 * std::ranges::max(spans)},
      "Active pairs, if all fire at once", "round", [](double tick) { return fmt::format("{}", tick); });
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const double first = width * static_cast<double>(i);
    const figure::Point top = chart.at(first, spans[i]),
                        bottom = chart.at(std::min(first + width, rounds), 0);
    // A little wider, so that no seams show.
    chart.add(figure::Bar{{top.x, top.y, bottom.x - top.x + 0.6F, bottom.y - top.y}, figure::data_paint});
  }
  return drawing;
}

}  // namespace lanewise::cli
