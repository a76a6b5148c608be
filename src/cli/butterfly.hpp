// What the `butterfly` commands share.
#pragma once

#include "cli/run.hpp"
#include "lanewise/butterfly.hpp"

namespace lanewise::cli {

/// --kind, --block and --rank.
void declare_layer_options(Command& command, ButterflyOptions& options,
                           const std::vector<std::string>& kinds);

Json layer_keys(const LayerShape& shape);

/// A file of numbers alone. An array's last axis gives the columns.
struct NumberFile {
  NumberFile(const std::string& path, Run& run);

  MatrixView view;
  /// Of an array: all axes but the last. Of other files: the rows.
  std::vector<std::size_t> leading_axes;
  std::shared_ptr<const void> owner;
};

}  // namespace lanewise::cli
