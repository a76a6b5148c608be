// Times parasail on shuffles that are made beforehand, and the vector unit on a cell's operations alone.
// Usage: align_peers FUNCTION SHUFFLES < lines of "query subject"; FUNCTION is parasail's, or "limit".

// Without this, Highway 1.0.3 refuses -march=native on processors with the later AVX-512 extensions.
#define HWY_WANT_AVX3_DL
#include <hwy/highway.h>
#include <parasail.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

struct Tally {
  double cells = 0;
  Clock::duration time{};

  double gcups() const { return cells / std::chrono::duration<double, std::nano>(time).count(); }
};

/// Six maxima, an addition and a subtraction for each cell, in the widest registers and with no memory. With
/// `compares`, a comparison and a choice stand for one maximum.
template <bool compares>
Tally bare_operations() {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr std::size_t chains = 12, rounds = 20'000'000;
  const hn::ScalableTag<std::uint8_t> d;
  volatile std::uint8_t unknown = 3;
  hn::Vec<decltype(d)> values[chains];
  for (auto& value : values) value = hn::Set(d, unknown);
  const auto start = Clock::now();
  for (std::size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < 2 * chains; ++i) {
      const auto a = values[i % chains], b = values[(i + 1) % chains];
      values[i % chains] = i % 8 == 0               ? hn::Add(a, b)
                           : i % 8 == 4             ? hn::Sub(a, b)
                           : compares && i % 8 == 2 ? hn::IfThenElse(hn::Gt(a, b), a, b)
                                                    : hn::Max(a, b);
    }
  }
  const auto time = Clock::now() - start;
  for (const auto& value : values) unknown = hn::GetLane(value);
  return {2.0 * chains * rounds * static_cast<double>(hn::Lanes(d)) / 8, time};
}

Tally parasail_on_shuffles(const std::string& name, std::size_t count) {
  // parasail's opening cost includes the first letter's.
  constexpr int open = 12, extend = 1;
  const parasail_matrix_t* matrix = parasail_matrix_lookup("blosum62");
  parasail_function_t* plain = parasail_lookup_function(name.c_str());
  parasail_pfunction_t* profiled = parasail_lookup_pfunction(name.c_str());
  std::mt19937 random(count);
  Tally tally;
  for (std::string query, subject; std::cin >> query >> subject;) {
    std::vector<std::string> shuffles(count, subject);
    for (std::string& letters : shuffles) std::shuffle(letters.begin(), letters.end(), random);
    const auto rows = static_cast<int>(query.size()), columns = static_cast<int>(subject.size());
    const auto start = Clock::now();
    parasail_profile_t* profile =
        profiled != nullptr ? parasail_lookup_pcreator(name.c_str())(query.c_str(), rows, matrix) : nullptr;
    for (const std::string& letters : shuffles) {
      parasail_result_t* result =
          profiled != nullptr ? profiled(profile, letters.c_str(), columns, open, extend)
                              : plain(query.c_str(), rows, letters.c_str(), columns, open, extend, matrix);
      parasail_result_free(result);
    }
    if (profile != nullptr) parasail_profile_free(profile);
    tally.time += Clock::now() - start;
    tally.cells += static_cast<double>(query.size() * subject.size() * count);
  }
  return tally;
}

}  // namespace

int main(int, char** argv) {
  const std::string name = argv[1];
  std::cout << (name == "limit" ? std::max(bare_operations<false>().gcups(), bare_operations<true>().gcups())
                                : parasail_on_shuffles(name, std::stoul(argv[2])).gcups());
}
