// The safetensors format: the header's length in 8 bytes, a JSON header, and the tensors' little-endian
// bytes.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/output.hpp"

namespace lanewise {

struct Safetensors {
  struct Tensor {
    /// Such as "F32".
    std::string type;
    std::vector<std::size_t> axes;
    /// The caller must hold their number against the type and the axes.
    std::string_view bytes;
  };

  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;
};

/// Reads only the header, and points into the bytes. Its errors leave the file's name to the caller.
Safetensors parse_safetensors(std::string_view bytes);
void write_safetensors(OutputFile& file, const Safetensors& content);

}  // namespace lanewise
