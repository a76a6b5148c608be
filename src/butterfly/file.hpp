// A layer as a safetensors file: its factors by name, and its shape in the metadata.
#pragma once

#include "io/output.hpp"
#include "io/source.hpp"
#include "lanewise/butterfly.hpp"

namespace lanewise::butterfly {

void write_layer(OutputFile& file, const Butterfly& layer);
Butterfly read_layer(const Source& source);

}  // namespace lanewise::butterfly
