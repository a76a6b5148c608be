#include "lanewise/tsne.hpp"

#include <gmock/gmock.h>

#include "support/data.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::StartsWith;

LANEWISE_TARGET_SUITE(TsneRun);

TsneOptions for_iterations(std::size_t iterations, double perplexity = 30) {
  TsneOptions options;
  options.iterations = iterations;
  options.perplexity = perplexity;
  return options;
}

/// The share of sampled rows whose nearest on the map is in their own blob.
double purity(const std::vector<float>& positions, std::size_t groups) {
  const std::size_t rows = positions.size() / 2;
  double same = 0, total = 0;
  for (std::size_t row = 1; row < rows; row += ceil_div(rows, 200) | 1, ++total) {
    same += nearest_rows(positions.data(), rows, 2, row, 1)[0] % groups == row % groups ? 1 : 0;
  }
  return same / total;
}

TEST_P(TsneRun, SettlesWithNeighborsKept) {
  const Matrix<float> data = blobs(1300, 4, 5);
  const TsneResult result = tsne(data.view());
  EXPECT_THAT(result.stop_reason, StartsWith("settled: "));
  EXPECT_EQ(purity(result.positions, 5), 1);
  EXPECT_GT(map_recall(data, result.positions), 0.58);
}

TEST(Tsne, GivesTheSameBytesOnAnyThreads) {
  // Large enough for PCA, the approximate search and the grid.
  const Matrix<float> data = blobs(10'300, 20, 8);
  TsneOptions options = for_iterations(60, 10);
  options.pca = 8;
  const TsneResult one = tsne(data.view(), options, with_threads(1));
  for (const int threads : {2, 16}) {
    const TsneResult many = tsne(data.view(), options, with_threads(threads));
    EXPECT_TRUE(many.positions == one.positions) << threads;
    EXPECT_EQ(many.kl_divergence, one.kl_divergence);
  }
  options.seed = 1;
  EXPECT_FALSE(tsne(data.view(), options).positions == one.positions);
}

TEST(Tsne, ReorderingChangesOnlyTheSpeed) {
  const Matrix<float> data = blobs(900, 6, 4);
  TsneOptions options;
  options.reorder = false;
  EXPECT_NEAR(tsne(data.view(), options).kl_divergence, tsne(data.view()).kl_divergence, 0.03);
}

// scikit-learn issue 32041.
TEST(Tsne, ATableOfOnesGivesOnePlace) {
  const TsneResult result = tsne(Matrix<double>(50, 4, 1.0).view());
  EXPECT_EQ(result.positions, std::vector<float>(100, 0));
  EXPECT_THAT(result.stop_reason, StartsWith("trivial: "));
}

// scikit-learn issue 21158.
TEST(Tsne, CopiesShareOnePlace) {
  Matrix<float> data = normal_rows(200, 60);
  for (std::size_t row = 1; row < 40; ++row) std::copy_n(data[0], 60, data[5 * row]);
  const TsneResult result = tsne(data.view());
  for (std::size_t row = 1; row < 200; ++row) {
    EXPECT_EQ(squared_distance(&result.positions[2 * row], result.positions.data(), 2) == 0, row % 5 == 0);
  }
  EXPECT_THAT(result.report.notes, Contains(HasSubstr("39 of the 200 rows repeat")));
}

TEST(Tsne, OneColumnKeepsItsOrder) {
  const Matrix<float> data = normal_rows(300, 1);
  EXPECT_GT(map_recall(data, tsne(data.view()).positions), 0.85);
}

TEST(Tsne, TinyTablesGetDistinctPlacesAndANote) {
  for (const std::size_t rows : {1, 2, 3, 4, 5, 12, 40}) {
    const TsneResult result = tsne(normal_rows(rows, 3).view());
    ASSERT_EQ(result.positions.size(), 2 * rows);
    EXPECT_THAT(result.report.notes,
                Contains(HasSubstr(rows < 3 ? "fewer than 3" : "Perplexity 30 is too high")));
    for (std::size_t row = 1; row < rows; ++row) {
      EXPECT_GT(squared_distance(&result.positions[2 * row], result.positions.data(), 2), 0.01) << rows;
    }
  }
}

TEST(Tsne, WildValuesGiveTheSameStructure) {
  const Matrix<double> tame = blobs<double>(400, 5, 4);
  const double recall = map_recall(tame, tsne(tame.view()).positions);
  struct Change {
    double factor, offset, outlier;
  };
  for (const Change change :
       {Change{1e300, 0, 0}, {1e-300, 0, 0}, {1, 1e12, 0}, {1, 0, 1e9}, {1, 0, 1e300}}) {
    Matrix<double> wild = tame;
    for (double& value : wild.values()) value = value * change.factor + change.offset;
    wild[0][2] += change.outlier;
    const TsneResult result = tsne(wild.view());
    EXPECT_EQ(purity(result.positions, 4), 1);
    // Rounding alone moves the recall of so few rows by about 0.012.
    EXPECT_NEAR(map_recall(tame, result.positions), recall, 0.05) << change.factor << " " << change.outlier;
  }
}

TEST(Tsne, CosineIgnoresLength) {
  const Matrix<double> directions = blobs<double>(300, 6, 3);
  Matrix<double> data = directions;
  for (std::size_t i = 0; i < data.values().size(); ++i)
    data.values()[i] *= std::exp2(static_cast<double>(i / 6 % 41) - 20);
  TsneOptions options;
  options.metric = Metric::cosine;
  const TsneResult result = tsne(data.view(), options);
  EXPECT_EQ(result.positions, tsne(directions.view(), options).positions);
  EXPECT_EQ(purity(result.positions, 3), 1);
}

TEST(Tsne, RefusesWhatItCannotUse) {
  Matrix<float> data = normal_rows(20, 3);
  EXPECT_THROW(tsne(data.view(), for_iterations(0)), InputError);
  EXPECT_THROW(tsne(data.view(), for_iterations(9, NAN)), InputError);
  EXPECT_THROW(tsne(Matrix<float>(0, 3).view()), InputError);
  data[6][1] = NAN;
  EXPECT_THAT([&] { tsne(data.view()); }, testing::ThrowsMessage<InputError>(HasSubstr("row 7, column 2")));
}

TEST(Tsne, StopsWhenCancelled) {
  std::atomic<bool> cancel = false;
  double reached = 0;
  Context context;
  context.cancel = &cancel;
  context.progress = [&](std::string_view, double fraction) { cancel = (reached = fraction) >= 0.1; };
  EXPECT_THROW(tsne(normal_rows(100, 3).view(), for_iterations(100), context), Cancelled);
  EXPECT_EQ(reached, 0.1);
}

// openTSNE issue 174. The forces' tests bound the grid; here the wide map must come out right.
TEST(TsneLarge, ALongRunAtLowPerplexityStaysSound) {
  const Matrix<float> data = blobs(5000, 4, 5);
  const TsneResult result = tsne(data.view(), for_iterations(2000, 5));
  EXPECT_GT(std::ranges::max(result.positions), 150);
  EXPECT_GT(map_recall(data, result.positions), 0.5);
}

// scikit-learn issue 24776.
TEST(TsneLarge, AMillionRowsUnfoldBeforeTheStop) {
  const Matrix<float> data = blobs(1'000'000, 3, 10, 1, 40);
  TsneOptions options;
  options.perplexity = 5;
  const TsneResult result = tsne(data.view(), options);
  EXPECT_THAT(result.stop_reason, StartsWith("settled: "));
  EXPECT_GT(std::ranges::max(result.positions), 50);
  EXPECT_GT(purity(result.positions, 10), 0.98);
  EXPECT_GT(map_recall(data, result.positions), 0.2);
}

}  // namespace
}  // namespace lanewise::test
