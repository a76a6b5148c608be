#include "lanewise/kmeans.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "support/lloyd.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

LANEWISE_TARGET_SUITE(KMeansRun);

TEST_P(KMeansRun, FollowsPlainLloyd) {
  for (const auto& [rows, columns, k] : {std::tuple(5003, 7, 19),
                                         {901, 1, 3},
                                         {2500, 2, 130},
                                         {1500, 19, 70},
                                         {4000, 9, 203},
                                         {700, 97, 9},
                                         {700, 130, 41}}) {
    SCOPED_TRACE(columns);
    expect_plain_lloyd(rows, columns, k, {}, with_iterations(12));
  }
}

TEST_P(KMeansRun, FollowsItWithWeightsAndTheCosine) {
  for (const std::size_t columns : {5, 101}) expect_weights_and_cosine(600, columns, {});
}

// Bytes leave no room for a copy of the rows, nor for a bound to each centre.
TEST_P(KMeansRun, FollowsItOnBytesInEitherOrder) {
  constexpr std::size_t rows = 600, columns = 99;
  Matrix<double> data = blobs<double>(rows, columns, 7, 1, 0.5);
  Matrix<std::uint8_t> bytes(rows, columns), turned(columns, rows);
  for (std::size_t i = 0; i < rows * columns; ++i) {
    bytes.values()[i] = turned[i % columns][i / columns] =
        static_cast<std::uint8_t>(128 + 15 * data.values()[i]);
    data.values()[i] = bytes.values()[i];
  }
  expect_plain_lloyd(data, bytes.view(), 70, with_iterations(6));
  expect_plain_lloyd(data, MatrixView{turned[0], rows, columns, 1, rows}, 9, with_iterations(6));
}

TEST_P(KMeansRun, FollowsItOnSparseRows) {
  Matrix<double> data = blobs<double>(500, 40, 4, 1, 1);
  std::vector<double> values;
  std::vector<std::int32_t> columns;
  std::vector<std::int64_t> starts{0};
  for (std::size_t row = 0; row < data.rows(); ++row) {
    for (std::int32_t c = 0; c < 40; ++c) {
      data[row][c] = c == 7 ? 3 + data[row][c] : std::abs(data[row][c]) > 1.5 ? data[row][c] : 0;
      if (data[row][c] == 0) continue;
      values.push_back(data[row][c]);
      columns.push_back(c);
    }
    starts.push_back(std::ssize(values));
  }
  KMeansOptions options = with_iterations(5);
  for (const Metric metric : {Metric::euclidean, Metric::cosine}) {
    options.metric = metric;
    expect_plain_lloyd(data, SparseView{values.data(), columns.data(), starts.data(), 500, 40}, 18, options);
  }
}

// Narrow products cannot tell these centres apart, so every call is a close one.
TEST_P(KMeansRun, AssignsRowsInTightFarGroups) {
  for (const std::size_t columns : {6, 100}) {
    const Matrix<double> data = blobs<double>(900, columns, 3, 1, 200);
    expect_plain_lloyd(data, data.view(), 36, with_iterations(2));
    expect_plain_lloyd(data, data.view(), 198, with_iterations(4));
    const PlainLloyd wanted(data, 36, with_iterations(0));
    const KMeansResult found = assign_to_centers(data.view(), wanted.centers.view());
    EXPECT_EQ(found.labels, wanted.labels);
    EXPECT_NEAR(found.inertia, wanted.inertia, 1e-12 * wanted.inertia);
    const std::vector<double> distances = distances_to_centers(data.view(), wanted.centers.view());
    for (std::size_t i = 0; i < distances.size(); ++i)
      ASSERT_NEAR(distances[i], std::sqrt(squared_distance(data[i / 36], data[i % 36], columns)), 0.005);
  }
}

// faiss issue 1799.
TEST(KMeans, InertiaIsARecountAndEveryRowIsAtItsNearestCenter) {
  EXPECT_TRUE(rc::check([] {
    const auto rows = *rc::gen::inRange<std::size_t>(1, 300), columns = *rc::gen::inRange<std::size_t>(1, 20);
    Matrix<double> data = normal_rows<double>(rows, columns, *rc::gen::arbitrary<std::uint64_t>());
    if (*rc::gen::arbitrary<bool>())
      std::ranges::for_each(data.values(), [](double& v) { v = std::round(v); });
    const KMeansResult result = kmeans(data.view(), with_k(*rc::gen::inRange<std::size_t>(1, 20)));
    double inertia = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const auto to = [&](std::size_t k) {
        return squared_distance(data[i], &result.centers.at(k * columns), columns);
      };
      inertia += to(result.labels[i]);
      for (std::size_t k = 0; k < result.k; ++k) RC_ASSERT(to(result.labels[i]) <= to(k) + 1e-5);
    }
    RC_ASSERT(std::abs(result.inertia - inertia) <= 1e-12 * inertia);
    for (std::size_t k = 0; k < result.k; ++k) RC_ASSERT(std::ranges::count(result.labels, k) > 0);
  }));
}

// scikit-learn issue 9354.
TEST(KMeans, SeparatesTightFloatBlobsFarFromTheOrigin) {
  Matrix<float> data = normal_rows(400, 2, 1, 0.1);
  for (std::size_t i = 0; i < 800; ++i) data.values()[i] += static_cast<float>(10000 + i / 2 % 2);
  const KMeansResult fit = kmeans(data.view(), with_k(2));
  EXPECT_EQ(fit.labels, blob_labels(400, 2));
  EXPECT_EQ(assign_to_centers(data.view(), {fit.centers.data(), 2, 2}).labels, fit.labels);
}

// scikit-learn issue 28055.
TEST(KMeans, SaysWhenFewerClustersExist) {
  const std::vector<std::int32_t> values = blob_labels(12, 3);
  for (const std::size_t k : {5, 50}) {
    const KMeansResult result = kmeans({values.data(), 12, 1}, with_k(k));
    EXPECT_EQ(result.inertia, 0);
    EXPECT_EQ(result.centers, (std::vector<double>{0, 1, 2}));
    EXPECT_THAT(result.report.notes, Contains(HasSubstr("Only 3 of the")));
  }
}

TEST(KMeans, RefillsAClusterThatStartsEmpty) {
  const Matrix<float> data = blobs(90, 2, 3), start(3, 2, 1e4F);
  KMeansOptions options;
  options.init = start.view();
  EXPECT_EQ(kmeans(data.view(), options).k, 3U);
  options.k = 4;
  EXPECT_THROW(kmeans(data.view(), options), InputError);
}

TEST(KMeansLarge, FindsTheNumberOfWellSeparatedGroups) {
  for (const std::size_t groups : {2, 7, 20}) {
    for (const auto& [rows, columns, spread] :
         {std::tuple(400, 2, 300.0), {2000, 10, 10.0}, {6000, 40, 3.0}}) {
      const KMeansResult result = kmeans(blobs(rows, columns, groups, groups, spread).view());
      EXPECT_EQ(result.labels, blob_labels(rows, groups))
          << groups << " groups in " << columns << ": " << result.k;
    }
  }
}

TEST(KMeans, FindsSmallGroupsBesideALargeOne) {
  for (const std::size_t groups : {2, 7, 20}) {
    const Matrix<float> equal = blobs(9000 * groups, 5, groups, groups, 60);
    auto rows = all_indices(equal.rows());
    std::erase_if(rows, [&](std::size_t row) { return row % groups != 0 && row >= 30 * groups; });
    const KMeansResult result = kmeans(take_rows(equal, rows).view());
    EXPECT_EQ(result.k, groups);
    EXPECT_EQ(std::ranges::count(result.labels, 0), 9000);
  }
}

TEST(KMeans, FindsGroupsWithinFarApartFamilies) {
  Matrix<float> data = blobs(600, 5, 6);
  for (std::size_t i = 0; i < 600; i += 2) data[i][0] += 5000;
  EXPECT_EQ(kmeans(data.view()).labels, blob_labels(600, 6));
}

TEST(KMeans, WarnsThatOneCloudHasNoGaps) {
  for (const std::size_t rows : {76, 500}) {
    const KMeansResult result = kmeans(normal_rows(rows, 8).view());
    EXPECT_THAT(result.report.notes, Contains(HasSubstr("touch or overlap")));
    EXPECT_LE(result.k, 10U);
  }
}

TEST(KMeans, WildValuesGiveTheSameClusters) {
  const Matrix<double> tame = blobs<double>(300, 4, 3);
  for (const auto& [factor, offset] : {std::pair(1e300, 0.0), {1e-300, 0.0}, {1.0, 1e12}}) {
    Matrix<double> wild = tame;
    for (double& value : wild.values()) value = value * factor + offset;
    EXPECT_EQ(kmeans(wild.view()).labels, blob_labels(300, 3)) << factor;
  }
  Matrix<double> with_outlier = tame;
  with_outlier[299][1] = 1e15;
  std::vector<std::int32_t> wanted = blob_labels(300, 3);
  wanted[299] = 3;
  EXPECT_EQ(kmeans(with_outlier.view()).labels, wanted);
  EXPECT_EQ(kmeans(with_outlier.view(), with_k(4)).labels, wanted);
}

TEST(KMeans, MeasuresRowsFarBeyondTheCenters) {
  const std::vector<double> centers{0, 0, 1, 0}, row{3e300, 4e300};
  EXPECT_THAT(distances_to_centers({row.data(), 1, 2}, {centers.data(), 2, 2}),
              testing::Each(testing::DoubleEq(5e300)));
}

TEST(KMeans, TinyAndConstantTablesWork) {
  for (const std::size_t rows : {1, 2, 3})
    EXPECT_EQ(kmeans(normal_rows(rows, 1).view()).k, std::min<std::size_t>(rows, 2));
  EXPECT_EQ(kmeans(Matrix<float>(50, 4, 1.0F).view()).centers, std::vector<double>(4, 1));
}

TEST(KMeans, GivesTheSameBytesOnAnyThreads) {
  for (const auto& [columns, k, threads] : {std::tuple(9, 0, 2), {9, 0, 16}, {8, 200, 3}, {100, 20, 16}}) {
    const Matrix<float> data = blobs(columns < 100 ? 9000 : 2000, columns, 5, 1, 1);
    const KMeansOptions options = k > 0 ? with_k(k) : KMeansOptions();
    const KMeansResult one = kmeans(data.view(), options, with_threads(1));
    const KMeansResult many = kmeans(data.view(), options, with_threads(threads));
    EXPECT_EQ(std::tie(many.labels, many.centers, many.inertia),
              std::tie(one.labels, one.centers, one.inertia));
  }
}

}  // namespace
}  // namespace lanewise::test
