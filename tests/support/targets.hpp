// A fixture that runs a test once on each vector target that this machine has.
#pragma once

#include "simd/targets.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>

namespace lanewise::test {

class EachTarget : public testing::TestWithParam<std::int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace lanewise::test

/// Declares a suite whose TEST_Ps run on every target.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define LANEWISE_TARGET_SUITE(Suite)                                                          \
  class Suite : public lanewise::test::EachTarget {};                                         \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()), \
                           [](const auto& target) { return hwy::TargetName(target.param); })
// NOLINTEND(bugprone-macro-parentheses)
