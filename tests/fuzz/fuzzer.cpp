// libFuzzer's entry. LANEWISE_PARSER names the parser.
#include <cstdint>
#include <cstdlib>

#include "fuzz/parsers.hpp"
#include "lanewise/context.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* name = std::getenv("LANEWISE_PARSER");
  static const auto parse = lanewise::test::parsers().at(name != nullptr ? name : "");
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const lanewise::InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
