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

TEST_P(KMeansRun, FollowsPlainLloyd) { expect_plain_lloyd(5003, 7, 19, {}); }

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

// scikit-learn issue 9354. Starting again from the centres stands for predicting with them.
TEST(KMeans, SeparatesTightFloatBlobsFarFromTheOrigin) {
  Matrix<float> data = normal_rows(400, 2, 1, 0.1);
  for (std::size_t i = 0; i < 800; ++i) data.values()[i] += static_cast<float>(10000 + i / 2 % 2);
  const KMeansResult fit = kmeans(data.view(), with_k(2));
  EXPECT_EQ(fit.labels, blob_labels(400, 2));
  KMeansOptions again;
  again.init = MatrixView{fit.centers.data(), 2, 2};
  EXPECT_EQ(kmeans(data.view(), again).labels, fit.labels);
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

TEST(KMeans, FindsTheNumberOfWellSeparatedGroups) {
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
    EXPECT_THAT(result.report.notes, Contains(HasSubstr("continuous cloud")));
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

TEST(KMeans, TinyAndConstantTablesWork) {
  for (const std::size_t rows : {1, 2, 3})
    EXPECT_EQ(kmeans(normal_rows(rows, 1).view()).k, std::min<std::size_t>(rows, 2));
  EXPECT_EQ(kmeans(Matrix<float>(50, 4, 1.0F).view()).centers, std::vector<double>(4, 1));
}

TEST(KMeans, GivesTheSameBytesOnAnyThreads) {
  const Matrix<float> data = blobs(9000, 9, 5, 1, 1);
  const KMeansResult one = kmeans(data.view(), {}, with_threads(1));
  for (const int threads : {2, 16}) {
    const KMeansResult many = kmeans(data.view(), {}, with_threads(threads));
    EXPECT_EQ(std::tie(many.labels, many.centers, many.inertia),
              std::tie(one.labels, one.centers, one.inertia));
  }
}

}  // namespace
}  // namespace lanewise::test
