// Files that appear whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

/// Such as ".csv", in lower case.
std::string ending_of(const std::string& path);

/// Refuses a path that names one of these files, also through links. They may be empty, or "-" for the
/// standard input.
void require_other_file(const std::string& path, const std::vector<std::string>& taken);

/// Writes to a hidden file beside the target, which `commit` renames. Without a commit, nothing changes.
class OutputFile {
 public:
  /// Throws if the target cannot be written, so make it before any long work.
  explicit OutputFile(std::string path);
  /// In the place of one that another process writes.
  OutputFile() = default;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }
  void write(std::string_view bytes);
  /// Puts the bytes on disk. With several outputs, finish all before committing any.
  void finish();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace lanewise
