#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "support/devices.hpp"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

LANEWISE_DEVICE_SUITE(Runtime);

constexpr gpu::Program samples{"samples.cl", R"(
#define ANSWER 42
KERNEL scale(IN(float) from, uint count, float factor, OUT(float) to) {
  if (global_id() < count) to[global_id()] = factor * from[global_id()];
}
KERNEL add_up(uint value, OUT(ulong) sum) { atomic_add_wide(sum, value); }
KERNEL race(OUT(uint) seen) {
  SHARED uint shared[GROUP];
  shared[local_id()] = local_id();
  seen[local_id()] = shared[GROUP - 1 - local_id()];
}
)"};
static_assert(samples.constant("ANSWER") == 42);

struct ScratchFolder {
  fs::path path = fs::path(testing::TempDir()) / ("lanewise-cache-" + std::to_string(getpid()));
  ~ScratchFolder() { fs::remove_all(path); }
};

std::vector<float> doubled_ones(gpu::Device& device, std::size_t count) {
  gpu::Floats to(device, count);
  device.launch(samples, "scale", gpu::items(count), gpu::Floats(device, Matrix<float>(count, 1, 1.0F)),
                count, 2.0F, to);
  return values_of(to);
}

TEST_P(Runtime, RunsAKernelOnAnyCount) {
  for (const std::size_t count : {0, 1, 256, 257, 1009})
    EXPECT_EQ(doubled_ones(device, count), std::vector(count, 2.0F));
}

TEST_P(Runtime, WideAtomicsCarry) {
  gpu::Array<std::uint64_t> sum(device, Matrix<std::uint64_t>(1, 1, 0));
  device.launch(samples, "add_up", {3}, 4'000'000'001U, sum);
  EXPECT_EQ(sum.read()[0][0], 3 * gpu::group_size * 4'000'000'001);
}

TEST_P(Runtime, ChecksEveryArgument) {
  gpu::Floats from(device, 1), to(device, 1);
  gpu::Indices indices(device, 1);
  const auto refuses = [&](const char* cause, auto&&... arguments) {
    EXPECT_THAT([&] { device.launch(samples, "scale", {1}, arguments...); },
                ThrowsMessage<std::exception>(HasSubstr(cause)));
  };
  refuses("takes 4 arguments, not 3", from, 1U, 2.0F);
  refuses("'from' takes an array of float", indices, 1U, 2.0F, to);
  refuses("'from' takes an array of float", 1U, 1U, 2.0F, to);
  refuses("'count' takes one uint", from, 1.0F, 2.0F, to);
  refuses("'factor' takes one float", from, 1U, 2U, to);
  refuses("'to' needs a writable array", from, 1U, 2.0F, std::as_const(to));
  refuses("'to' needs a writable array of its own", to, 1U, 2.0F, to);
  refuses("too many", from, std::size_t{1} << 32, 2.0F, to);
  EXPECT_THROW(device.launch(samples, "absent", {1}), std::logic_error);
  EXPECT_THROW(to.write(std::vector<float>(1), 1), std::logic_error);
}

TEST_P(Runtime, AKernelThatFailsToBuildGivesTheLogAndARemedy) {
  constexpr gpu::Program broken{"broken.cl", "\nKERNEL broken(uint n) { n = undeclared; }"};
  EXPECT_THAT([&] { device.launch(broken, "broken", {1}, 1U); },
              ThrowsMessage<Error>(
                  AllOf(HasSubstr("--device cpu"), HasSubstr("undeclared"), HasSubstr("broken.cl"))));
}

TEST_P(Runtime, RefusesMoreThanItsMemoryAndReusesWhatIsFreed) {
  gpu::FoundDevice small = found();
  small.info.memory_bytes = 10'000'000;
  small.largest_array = 6'000'000;
  gpu::Device limited(small);
  void* first = gpu::Floats(limited, 1'400'000).memory();
  EXPECT_EQ(gpu::Floats(limited, 1'400'000).memory(), first);
  EXPECT_THAT([&] { gpu::Floats(limited, 2'000'000); },
              ThrowsMessage<gpu::TooLarge>(HasSubstr("8 MB of memory in one piece")));
  const gpu::Floats held(limited, 1'300'000);
  EXPECT_THAT([&] { gpu::Floats(limited, 1'300'000); },
              ThrowsMessage<gpu::TooLarge>(AllOf(HasSubstr("10 MB"), HasSubstr("--device cpu"))));
}

TEST_P(Runtime, TimesStagesByTheDevicesClock) {
  for (int repeat = 0; repeat < 20; ++repeat) executor.timed("work", [&] { doubled_ones(device, 3); });
  const Report& report = executor.report();
  EXPECT_EQ(report.device, GetParam());
  ASSERT_EQ(report.stages.size(), 1U);
  EXPECT_GT(report.stages[0].seconds, 0);
}

TEST_P(Runtime, ADamagedOrUnwritableCacheDoesNoHarm) {
  const ScratchFolder folder;
  const auto run_with = [&](const fs::path& cache) {
    gpu::Device fresh(found(), gpu::KernelCache(cache));
    EXPECT_THAT(doubled_ones(fresh, 5), Each(2));
  };
  run_with(folder.path);
  const fs::path entry = *fs::directory_iterator(folder.path);
  const auto long_ago = fs::last_write_time(entry) - std::chrono::hours(1);
  fs::last_write_time(entry, long_ago);
  run_with(folder.path);
  EXPECT_EQ(fs::last_write_time(entry), long_ago);

  std::fstream(entry, std::ios::in | std::ios::out).seekp(-20, std::ios::end) << "damage";
  fs::last_write_time(entry, long_ago);
  run_with(folder.path);
  EXPECT_NE(fs::last_write_time(entry), long_ago);
  // A folder inside a file is unwritable even for root.
  run_with(entry / "below");
}

// tests/cli/test_devices.py runs this under Oclgrind, which must object.
TEST_P(Runtime, DISABLED_PlantedRace) {
  gpu::Indices seen(device, gpu::group_size);
  device.launch(samples, "race", {1}, seen);
  EXPECT_EQ(values_of(seen).back(), 0U);
}

TEST(KernelCache, ReadsItsStoredFormatAndMissesOnAllElse) {
  const ScratchFolder folder;
  const gpu::KernelCache cache(folder.path);
  cache.store("key", "other");
  const fs::path entry = *fs::directory_iterator(folder.path);
  const auto found_in = [&](const std::string& bytes) {
    std::ofstream(entry) << bytes;
    return cache.find("key");
  };
  const std::string stored = "lanewise kernels 1 9 cbf43926\nkey123456789";
  EXPECT_EQ(found_in(stored), "123456789");
  for (std::size_t at = 0; at < stored.size(); ++at) {
    EXPECT_EQ(found_in(stored.substr(0, at)), std::nullopt);
    EXPECT_EQ(found_in(std::string(stored).replace(at, 1, "X")), std::nullopt);
  }
}

}  // namespace
}  // namespace lanewise::test

// PoCL's compiler keeps memory to the end.
extern "C" const char* __lsan_default_suppressions() { return "leak:libpocl\nleak:libLLVM\nleak:libclang\n"; }
// GCC 12's leak check can misjudge a loaded library's thread storage, and crash (sanitizers issue 1322).
extern "C" const char* __asan_default_options() { return "intercept_tls_get_addr=0"; }
