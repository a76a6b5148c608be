#include "sim/outputs.hpp"

#include <fmt/core.h>

#include <list>

#include "io/cells.hpp"
#include "io/write.hpp"

namespace lanewise::sim {
namespace {

bool is_delimited(const std::string& path) { return ending_of(path) == ".csv" || ending_of(path) == ".tsv"; }

void write_columns(OutputFile& file, const std::vector<Observable>& columns, const Executor& executor) {
  Matrix<double> rows(columns[0].values.size(), columns.size());
  std::vector<std::string> names;
  for (const Observable& column : columns) {
    for (std::size_t row = 0; row < rows.rows(); ++row) rows[row][names.size()] = column.values[row];
    names.push_back(column.name);
  }
  write_matrix(file, rows.view(), names, false, executor);
}

std::vector<Observable> mean_rdf(const Rdf& rdf, const Record& record) {
  std::vector<Observable> columns{{"r", {}}, {"g", {}}};
  for (std::size_t bin = 0; bin < record.rdf_sums.size(); ++bin) {
    columns[0].values.push_back((static_cast<double>(bin) + 0.5) * rdf.range / static_cast<double>(rdf.bins));
    columns[1].values.push_back(record.rdf_sums[bin] / static_cast<double>(record.rdf_frames));
  }
  return columns;
}

}  // namespace

Outputs::Outputs(const Scene& scene, const Model& model, const SimOptions& options)
    : scene_(scene), model_(model), options_(options) {
  for (const std::string& path : options.outputs) {
    const std::string ending = ending_of(path);
    std::string* own = ending == ".xyz" || ending == ".extxyz" ? &trajectory_path_
                       : ending == ".html"                     ? &page_path_
                       : is_delimited(path)                    ? &table_path_
                                                               : nullptr;
    if (own == nullptr)
      throw InputError(fmt::format(
          "{}: the ending sets the format; use .xyz for frames, .csv for observables or .html for a page",
          path));
    if (!own->empty())
      throw InputError(fmt::format("{}: {} already gets the same; leave one out", path, *own));
    *own = path;
  }
  if (!options.rdf.empty() && !model.rdf)
    throw InputError(fmt::format("{}: g(r) needs the model \"md\"; leave this output out", options.rdf));
  if (!options.rdf.empty() && !is_delimited(options.rdf))
    throw InputError(fmt::format("{}: the ending sets the format; use .csv or .tsv", options.rdf));
  std::vector<std::string> taken{scene.name, scene.start_file()};
  const bool has_journal = !options.checkpoint.empty() && !trajectory_path_.empty();
  for (const std::string& path : {trajectory_path_, table_path_, page_path_, options.rdf, options.checkpoint,
                                  has_journal ? journal_path() : ""}) {
    if (path.empty()) continue;
    require_other_file(path, taken);
    taken.push_back(path);
    // It is opened again when it is written, so that a killed run leaves no hidden file.
    const OutputFile trial(path);
  }
}

std::uint64_t Outputs::needs() const {
  const auto bit = [](const std::string& path, Record::Kept kept) {
    return path.empty() ? 0 : std::uint64_t{kept};
  };
  return bit(trajectory_path_, Record::trajectory) | bit(page_path_, Record::page) |
         bit(options_.rdf, Record::rdf);
}

void Outputs::open_trajectory(const Record& record, const Executor& executor) {
  if ((record.kept & Record::trajectory) == 0) return;
  if (options_.checkpoint.empty())
    trajectory_.emplace(trajectory_path_);
  else
    journal_.emplace(journal_path(), record.trajectory_bytes, record.trajectory_crc, executor);
}

void Outputs::write_trajectory(std::string_view text) {
  journal_ ? journal_->write(text) : trajectory_->write(text);
}

void Outputs::sync() {
  if (journal_) journal_->sync();
}

void Outputs::finish(const Record& record, const SimResult& result, const std::string& failure,
                     Executor& executor) {
  sync();
  if (journal_ && !trajectory_path_.empty()) {
    constexpr std::size_t piece = 1 << 24;
    const Source frames = open_source(journal_path(), executor);
    trajectory_.emplace(trajectory_path_);
    for (std::size_t at = 0; at < frames.bytes.size(); at += piece)
      executor.check_cancelled(), trajectory_->write(frames.bytes.substr(at, piece));
  }
  std::list<OutputFile> files;
  if (!table_path_.empty()) write_columns(files.emplace_back(table_path_), result.observables, executor);
  if (!page_path_.empty())
    files.emplace_back(page_path_).write(sim_page(scene_, model_, record.film, result, failure));
  if (!options_.rdf.empty() && record.rdf_frames > 0)
    write_columns(files.emplace_back(options_.rdf), mean_rdf(*model_.rdf, record), executor);
  for (OutputFile& file : files) file.finish();
  if (trajectory_) trajectory_->commit();
  for (OutputFile& file : files) file.commit();
}

}  // namespace lanewise::sim
