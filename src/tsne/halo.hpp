// The other ranks' rows that this rank's are joined to. They are numbered after its own.
#pragma once

#include "base/route.hpp"
#include "tsne/affinities.hpp"

namespace lanewise {

class Halo {
 public:
  /// The choices come numbered over all ranks. It renumbers them, and adds those from outside.
  Halo(Choices& choices, const Share& share);

  /// After this rank's rows were moved.
  void renumber(std::span<const std::uint32_t> place_of);
  /// This rank's positions, and then the halo's.
  const Matrix<float>& extend(const Matrix<float>& positions);

 private:
  std::optional<Route> to_owners_;
  /// The rows that the other ranks ask for.
  Matrix<std::uint32_t> asked_;
  Matrix<float> extended_;
};

}  // namespace lanewise
