#include "io/text_run.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/random.hpp"

namespace lanewise {
namespace {

/// They differ in one place or only in length, on both sides of the bytes that are compared first.
std::vector<std::string> similar_cells(std::size_t rows, std::size_t kinds) {
  std::vector<std::string> cells;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t kind = Random(kinds).below(kinds, row);
    cells.push_back(fmt::format("{:x>{}}{}", "", kind % 30, kind / 30));
  }
  return cells;
}

TEST(TextRun, GivesBackEveryCellAndCodesThoseThatRepeat) {
  constexpr std::size_t rows = 40'000;
  for (const auto& [kinds, is_coded] :
       {std::pair(3, true), {1000, true}, {3000, true}, {30'000, false}, {10'000'000, false}}) {
    std::vector<std::string> cells = similar_cells(rows, kinds);
    std::vector<std::string_view> wanted, found;
    TextRun run(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t size = cells[row].size();
      cells[row].append(TextRun::head_bytes, static_cast<char>(row));
      wanted.emplace_back(cells[row].data(), size);
      row % 2 == 0 ? run.add(wanted.back()) : run.add_padded(wanted.back());
    }
    run.finish(), run.append_cells(found);
    EXPECT_TRUE(found == wanted && run.rows() == rows && run.cell(rows - 1) == wanted.back()) << kinds;
    EXPECT_EQ(run.is_coded(), is_coded) << kinds;
    EXPECT_TRUE(!is_coded || std::ssize(run.values()) <= kinds) << kinds;
  }
}

}  // namespace
}  // namespace lanewise
