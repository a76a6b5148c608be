#include "cli/run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cli/profile.hpp"
#include "fpga/simulator.hpp"
#include "gpu/choose.hpp"
#include "io/cells.hpp"
#include "io/json_text.hpp"

namespace lanewise::cli {
namespace {

Context interruptible(Context context) {
  context.cancel = &interrupted();
  return context;
}

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, ' ');
  return text;
}

std::atomic<bool>& interrupted() {
  static std::atomic<bool> flag = false;
  return flag;
}

ExtraReader& extra_reader() {
  static ExtraReader reader;
  return reader;
}

Ranks*& job_ranks() {
  static Ranks* ranks = &Ranks::alone();
  return ranks;
}

void print_result(const std::string& text) {
  if (std::fputs(printable(text).c_str(), stdout) >= 0 && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) throw ClosedPipe();
  throw Error(fmt::format("could not write to standard output: {}", std::strerror(errno)));
}

void CommonOptions::declare(Command& command) {
  command.text("--device", "DEVICE", context.device,
               "auto (default), cpu, cuda[:N], opencl[:N] or fpga-sim; see `lanewise devices`");
  command.count(
      "--threads", 1, Executor::max_threads, [this](std::size_t n) { context.threads = static_cast<int>(n); },
      "Threads; the result is the same for any (default: all cores)");
  command.count(
      "--seed", 0, SIZE_MAX, [this](std::size_t n) { seed = n; }, "Random seed (default 0)");
  command.flag("--json", json, "Print the result as one JSON object");
  command.flag("--quiet", quiet, "Print no notes and no progress");
  command.flag("--profile", profile,
               "Hold each stage against the device's measured limits, and write a trace");
  command.text("--trace", "FILE", trace_path,
               "Where that trace goes, for Perfetto (default lanewise-trace.json)");
}

void CommonOptions::declare_with_report(Command& command) {
  command.text("-o,--output", "FILE", report_path, "Also write the result, as .txt or .json");
  declare(command);
}

void declare_checkpoint(Command& command, std::string& path, double& every_seconds) {
  command.text("--checkpoint", "FILE", path,
               "Save the run here now and then; the same command goes on from it");
  command.number("--checkpoint-every", 0, every_seconds, "Seconds between checkpoints (default 60)");
  command.options.back().needs = "--checkpoint";
}

Run::Run(const CommonOptions& options, const std::vector<std::string>& inputs)
    : options_(options), context_(interruptible(options.context)), executor_(context_) {
  options_.quiet |= !ranks().is_first();
  if (options.profile || !options.trace_path.empty()) {
    const std::string path = options.trace_path.empty() ? "lanewise-trace.json" : options.trace_path;
    trace_file_ = &output(path, {".json"}, inputs);
    require_no_other_file(path);
    trace_.emplace();
  }
  if (!options.report_path.empty()) report_file_ = &output(options.report_path, {".txt", ".json"}, inputs);
  // A missing device is reported before any long reading.
  if (context_.device == fpga::simulator_id) {
    fpga::require_simulator();
  } else if (context_.device != "auto" && context_.device != "cpu") {
    executor_.timed("device", [&] { gpu::choose_device(context_.device); });
  }
  if (!options_.quiet && isatty(STDERR_FILENO) != 0) {
    context_.progress = [this](std::string_view task, double fraction) { draw_progress(task, fraction); };
  }
}

Run::~Run() { clear_progress(); }

void Run::draw_progress(std::string_view task, double fraction) {
  constexpr std::size_t width = 30;
  const std::string done(static_cast<std::size_t>(fraction * width), '#');
  const auto now = std::chrono::steady_clock::now();
  if (task != task_ || fraction <= first_fraction_)
    task_ = task, task_start_ = now, first_fraction_ = fraction;
  const double seconds = std::chrono::duration<double>(now - task_start_).count();
  // A guess from the first moments would only flicker.
  const auto left =
      seconds < 2 ? 0
                  : static_cast<long>(std::min(1e7, seconds * (1 - fraction) / (fraction - first_fraction_)));
  std::string bar = fmt::format("\r{:<11}[{:<{}}] {:3.0f}%{:<14}", task, done, width, 100 * fraction,
                                left > 0 ? fmt::format("  {}:{:02} left", left / 60, left % 60) : "");
  if (bar != bar_) std::fputs(bar.c_str(), stderr);
  bar_ = std::move(bar);
}

void Run::clear_progress() {
  if (!bar_.empty()) std::fputs("\r\033[K", stderr);
  bar_.clear();
}

void Run::require_one_rank(bool is_asked_for, std::string_view option) const {
  if (is_asked_for && !ranks().is_alone())
    throw InputError(fmt::format("{} is not divided among ranks; run it with `lanewise` itself", option));
}

void Run::require_for_all_ranks(const std::string& path) const {
  if (path == "-" && !ranks().is_alone())
    throw InputError("only the first rank gets the standard input; name a file that all can read");
}

OutputFile& Run::output(const std::string& path, const std::vector<std::string>& endings,
                        const std::vector<std::string>& inputs) {
  if (!ranks().is_first()) return outputs_.emplace_back();
  if (std::ranges::count(endings, ending_of(path)) == 0) {
    throw InputError(fmt::format("{}: the ending sets the format; use {}", path, fmt::join(endings, " or ")));
  }
  require_other_file(path, inputs);
  if (trace_file_ != nullptr) require_other_file(trace_file_->path(), inputs);
  for (const OutputFile& other : outputs_) require_other_file(path, {other.path()});
  return outputs_.emplace_back(path);
}

void Run::drop_outputs() {
  outputs_.remove_if([&](const OutputFile& file) { return &file != trace_file_; });
  report_file_ = nullptr, options_.profile = false;
}

Table Run::read_table(const std::string& path, const FileOptions& options) {
  require_for_all_ranks(path);
  Table table = lanewise::read_table(path, options, context_, extra_reader());
  absorb(table.report);
  return table;
}

void Run::print_notes(const Report& report) {
  clear_progress();
  for (const std::string& note : report.notes) {
    if (std::ranges::count(notes_, note) > 0) continue;
    notes_.push_back(note);
    if (!options_.quiet) fmt::print(stderr, "note: {}\n", printable(note));
  }
}

void Run::absorb(const Report& report) {
  print_notes(report);
  if (report.device != "cpu") device_ = report.device;
  if (report.core) core_ = report.core;
  for (const Stage& stage : report.stages)
    stages_[stage.name] = stages_.value(stage.name, 0.0) + stage.seconds;
}

void Run::finish(const Json& keys, const std::string& text) {
  if (trace_) trace_file_->write(trace_text(*trace_, device_));
  if (report_file_ != nullptr) {
    // Without the times, so that one input gives the same bytes.
    print_notes(executor_.report());
    Json saved = {{"device", device_}};
    saved.update(keys);
    saved["notes"] = notes_;
    report_file_->write(ending_of(report_file_->path()) == ".json" ? json_text(saved, 2) + "\n" : text);
  }
  executor_.timed("write", [&] {
    for (OutputFile& file : outputs_) file.finish();
    executor_.check_cancelled();
    for (OutputFile& file : outputs_) file.commit();
  });
  absorb(executor_.report());
  Json object = {
      {"device", device_},
      {"seconds", std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count()},
      {"stages", stages_}};
  if (core_) {
    object.update({{"cycles", core_->cycles},
                   {"link_bytes", core_->link_bytes},
                   {"simulator_seconds", core_->simulator_seconds}});
  }
  if (job_ranks() != &Ranks::alone())
    object.update({{"ranks", ranks().count()}, {"bytes_sent", ranks().bytes_sent()}});
  object.update(keys);
  object["notes"] = notes_;
  if (options_.profile) {
    const Profile profile(trace_->totals(), context_, device_);
    clear_progress();
    object["profile"] = profile.keys;
    if (!options_.json) fmt::print(stderr, "{}trace: {}\n\n", profile.text, trace_file_->path());
  }
  print_result(options_.json ? json_text(object, 2) + "\n" : text);
}

}  // namespace lanewise::cli
