// A shared library that is loaded at run time, and stays loaded.
#pragma once

#include <string>

namespace lanewise {

class Library {
 public:
  /// Throws an `Error` that ends with the remedy, as `find` does.
  Library(const std::string& file, std::string remedy);

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  void* address(const char* name) const;

  void* handle_;
  std::string remedy_;
};

}  // namespace lanewise
