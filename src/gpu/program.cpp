#include "gpu/program.hpp"

#include <fmt/core.h>

namespace lanewise::gpu {
namespace {

constexpr std::string_view cuda_prelude =
#include "embedded/prelude_cuda.cl.inc"
    ;
constexpr std::string_view opencl_prelude =
#include "embedded/prelude_opencl.cl.inc"
    ;
constexpr std::string_view common =
#include "embedded/common.cl.inc"
    ;

}  // namespace

std::string whole_source(const Program& program, Language language) {
  return fmt::format("#define GROUP {}\n{}{}#line 1 \"{}\"\n{}", group_size,
                     language == Language::cuda ? cuda_prelude : opencl_prelude, common, program.file,
                     program.text);
}

}  // namespace lanewise::gpu
