// What every command shares: its context, progress bar, notes, output files and final report.
#pragma once

#include <atomic>
#include <chrono>
#include <list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/executor.hpp"
#include "base/ranks.hpp"
#include "cli/arguments.hpp"
#include "io/output.hpp"
#include "io/parse.hpp"

namespace lanewise::cli {

using Json = nlohmann::ordered_json;

/// Set by Ctrl-C.
std::atomic<bool>& interrupted();

/// Set where Python started the program.
ExtraReader& extra_reader();

/// Set where `lanewise-mpi` did.
Ranks*& job_ranks();

/// Without control characters other than tabs and line ends, so that users' text cannot drive the terminal.
std::string printable(std::string text);
/// Whoever read the standard output has all they want, as `head` does.
struct ClosedPipe : std::exception {};
/// Prints what is `printable`, to the standard output.
void print_result(const std::string& text);

struct CommonOptions {
  Context context;
  std::uint64_t seed = 0;
  bool quiet = false;
  bool json = false;
  bool profile = false;
  std::string trace_path;
  std::string report_path;

  void declare(Command& command);
  /// With -o, for a command whose only result is what it prints.
  void declare_with_report(Command& command);
};

void declare_checkpoint(Command& command, std::string& path, double& every_seconds);

class Run {
 public:
  /// The report and the trace may not replace any of the `inputs`.
  explicit Run(const CommonOptions& options, const std::vector<std::string>& inputs = {});
  ~Run();

  const Context& context() const { return context_; }
  /// For the command's own stages.
  Executor& executor() { return executor_; }

  /// Only the first writes, prints and calls `finish`.
  Ranks& ranks() const { return *job_ranks(); }
  void require_one_rank(bool is_asked_for, std::string_view option) const;
  /// Throws for an input that only one rank could read.
  void require_for_all_ranks(const std::string& path) const;

  /// Opens a file that `finish` puts in place. Refuses other endings than these, and the paths in `inputs`.
  OutputFile& output(const std::string& path, const std::vector<std::string>& endings,
                     const std::vector<std::string>& inputs);

  /// After a failure, so that `finish` writes only the trace.
  void drop_outputs();

  /// Reads any format, and prints the reader's notes.
  Table read_table(const std::string& path, const FileOptions& options = {});

  /// Takes over a call's stages, and prints those of its notes that are new.
  void absorb(const Report& report);
  void print_notes(const Report& report);
  void note(std::string text) { print_notes({{}, {}, {std::move(text)}}); }

  /// Commits the outputs, then prints `keys` with the common ones if --json was given, and else `text`.
  void finish(const Json& keys, const std::string& text);

 private:
  void draw_progress(std::string_view task, double fraction);
  void clear_progress();

  CommonOptions options_;
  Context context_;
  Executor executor_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string device_ = "cpu";
  std::optional<CoreUse> core_;
  std::string bar_;
  /// The bar's task, and when and at what fraction it was first seen.
  std::string task_;
  std::chrono::steady_clock::time_point task_start_;
  double first_fraction_ = 0;
  Json stages_ = Json::object();
  std::vector<std::string> notes_;
  std::list<OutputFile> outputs_;
  std::optional<Trace> trace_;
  OutputFile* trace_file_ = nullptr;
  OutputFile* report_file_ = nullptr;
};

}  // namespace lanewise::cli
