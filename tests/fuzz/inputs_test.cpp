// inputs/ has a folder for each parser: `good-*` files, from which the fuzzer starts, and what it has found.
#include <gtest/gtest.h>

#include <filesystem>

#include "fuzz/parsers.hpp"
#include "io/source.hpp"

namespace lanewise::test {
namespace {

bool is_taken(Parser parse, std::string_view bytes) {
  // A copy of the very size lets the address sanitizer see a read past the end.
  const std::vector<char> copy(bytes.begin(), bytes.end());
  try {
    parse({copy.data(), copy.size()});
    return true;
  } catch (const InputError&) {
    return false;
  }
}

TEST(Parsers, TakeGoodInputsAndTakeOrRefuseAllOthers) {
  for (const auto& [name, parse] : parsers()) {
    std::size_t good = 0;
    for (const auto& file :
         std::filesystem::directory_iterator(LANEWISE_SOURCE "/tests/fuzz/inputs/" + name)) {
      SCOPED_TRACE(file.path());
      const Source source = open_source(file.path(), Executor());
      const bool is_good = file.path().filename().string().starts_with("good-");
      EXPECT_TRUE(is_taken(parse, source.bytes) || !is_good);
      for (std::size_t cut = 1; cut < 8; ++cut)
        EXPECT_NO_THROW(is_taken(parse, source.bytes.substr(0, source.bytes.size() * cut / 8)));
      good += is_good ? 1 : 0;
    }
    EXPECT_GT(good, 0) << name;
  }
}

}  // namespace
}  // namespace lanewise::test
