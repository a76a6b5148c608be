// What both stand-in libraries use.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "gpu/cuda_api.hpp"

// Each definition must match what lanewise calls.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument names a function.
#define DECLARE_CALL(name, ...) extern "C" int name(__VA_ARGS__);

inline void require(bool kept, const char* rule) {
  if (kept) return;
  std::fprintf(stderr, "CUDA double: %s\n", rule);
  std::abort();
}

/// Tests shape the pretended machine through the environment.
inline int setting(const char* name, int usual) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : usual;
}

struct ScratchFolder {
  ScratchFolder() { require(mkdtemp(path.data()) != nullptr, "no scratch folder"); }
  ~ScratchFolder() { std::filesystem::remove_all(path); }
  std::string path = std::filesystem::temp_directory_path() / "cuda-double-XXXXXX";
};
