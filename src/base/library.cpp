#include "base/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "lanewise/context.hpp"

namespace lanewise {

Library::Library(const std::string& file, std::string remedy)
    : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)), remedy_(std::move(remedy)) {
  if (handle_ == nullptr) throw Error(fmt::format("{}; {}", dlerror(), remedy_));
}

void* Library::address(const char* name) const {
  void* found = dlsym(handle_, name);
  if (found == nullptr) throw Error(fmt::format("the library is too old to have {}; {}", name, remedy_));
  return found;
}

}  // namespace lanewise
