// Every kernel through NVIDIA's real compiler, which needs no GPU.
#include "gpu/nvrtc.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <optional>

#include "gpu/driver.hpp"
#include "nets/kernel_text.hpp"
#include "support/nets.hpp"

namespace lanewise::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const auto uses_stack = ContainsRegex("[1-9][0-9]* bytes (stack frame|spill)");
const auto uses_float64 = HasSubstr(".f64");

class NvrtcBuild : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    try {
      compiler_ = std::make_unique<gpu::Nvrtc>(13);
    } catch (const Error& error) {
      GTEST_SKIP() << "The CUDA kernels were not compiled: " << error.what();
    }
  }

  gpu::Nvrtc::Output compile(const gpu::Program& program) const {
    // A changing line defeats NVRTC's own cache, whose hits have no log.
    const std::string unique = "\n#define NOW " + std::to_string(std::time(nullptr));
    return compiler_->compile(whole_source(program, gpu::Language::cuda) + unique, GetParam(),
                              {"--ptxas-options=-v"});
  }

  std::unique_ptr<gpu::Nvrtc> compiler_;
};
INSTANTIATE_TEST_SUITE_P(For, NvrtcBuild, testing::Values("sm_75", "sm_90"),
                         [](const auto& target) { return target.param; });

TEST_P(NvrtcBuild, NoKernelSpillsOrUsesFloat64) {
  std::size_t files = 0;
  for (const std::filesystem::path& path :
       std::filesystem::recursive_directory_iterator(LANEWISE_SOURCE "/src")) {
    if (path.extension() != ".cl" || path.parent_path().filename() == "gpu") continue;
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    const gpu::Nvrtc::Output output = compile({path.filename().string(), text.str()});
    RecordProperty(path.filename(), output.log);
    EXPECT_THAT(output.log,
                testing::AllOf(HasSubstr(" 0 bytes spill"), Not(uses_stack), Not(HasSubstr("warning"))))
        << path;
    EXPECT_FALSE(testing::Value(output.ptx, uses_float64) && path.parent_path().filename() != "npb") << path;
    EXPECT_TRUE(output.binary.starts_with("\177ELF"));
    if (text.str().find("#ifndef WIDE") != std::string::npos) {
      EXPECT_THAT(compile({"wide", "#define WIDE\n" + text.str()}).log, Not(uses_stack)) << path;
    }
    ++files;
  }
  EXPECT_GT(files, 10U);
}

TEST_P(NvrtcBuild, NorDoesOneThatIsMadeOfRules) {
  nets::Sources sources;
  nets::Vocabulary vocabulary;
  Executor executor;
  nets::RuleBook rules(sources, vocabulary);
  for (const auto& rule :
       nets::Reader(sources, vocabulary, "", executor).read_text("", std::string(list_rules), {}))
    rules.add(rule);
  const gpu::Nvrtc::Output output = compile({"rules", nets::kernel_text({rules.program()})});
  EXPECT_THAT(output.log, testing::AllOf(HasSubstr(" 0 bytes spill"), Not(uses_stack)));
}

TEST_P(NvrtcBuild, ThoseChecksCanFail) {
  const gpu::Nvrtc::Output output = compile({"planted.cl", R"(
KERNEL planted(OUT(float) values, uint at) {
  float copies[300];
  for (uint i = 0; i < at; ++i) copies[i] = values[i] * 0.1;
  values[0] = copies[at / 2];
})"});
  EXPECT_THAT(output.log, uses_stack);
  EXPECT_THAT(output.ptx, uses_float64);
}

TEST_P(NvrtcBuild, ANewerGpuGetsPtxAndAnOlderOneNothing) {
  EXPECT_EQ(compiler_->architecture_for(std::stoi(GetParam() + 3)), GetParam());
  EXPECT_EQ(compiler_->architecture_for(30), "");
  const std::string source = whole_source({"empty.cl", "KERNEL empty() {}"}, gpu::Language::cuda);
  EXPECT_THAT(compiler_->compile(source, compiler_->architecture_for(990)).binary, HasSubstr(".entry empty"));
}

}  // namespace
}  // namespace lanewise::test
