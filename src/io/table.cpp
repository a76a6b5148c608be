// Choosing the reader. The format is told by the bytes, so names and pipes do not matter.
#include "lanewise/table.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/indices.hpp"
#include "io/arrays.hpp"
#include "io/delimited.hpp"
#include "io/encoding.hpp"
#include "io/formats.hpp"
#include "io/parse.hpp"
#include "io/signature.hpp"
#include "io/transpose.hpp"

namespace lanewise {
namespace {

[[noreturn]] void refuse_format(const Source& source, const Signature& format) {
  const std::string install = fmt::format(
      "the `lanewise` command of the Python package reads it, with the extra lanewise[{0}]: in a clone, "
      "pip install '.[{0}]'",
      format.extra);
  throw InputError(fmt::format("{}: this is {}; {}", source.name, format.kind,
                               format.extra.empty() ? format.remedy : install));
}

Table parse_text(const Source& text, const ReadOptions& options, Executor& executor) {
  if (is_matrix_market(text.bytes)) return read_matrix_market(text, executor);
  if (!options.delimiter && !options.header && options.skip == 0 && options.decimal != ',') {
    if (is_libsvm(text.bytes)) return read_libsvm(text, executor);
    if (is_word_vectors(text.bytes)) return read_word_vectors(text, executor);
  }
  return read_delimited(text, options, executor);
}

Table parse(const Source& source, const FileOptions& options, const ExtraReader& read_extra,
            Executor& executor) {
  const Signature* format = find_signature(source.bytes);
  if (format != nullptr && (format->extra.empty() || !read_extra)) refuse_format(source, *format);
  if (!options.sheet.empty() && (format == nullptr || format->extra != "xlsx"))
    throw InputError(fmt::format("{}: this is not a workbook, so leave out --sheet", source.name));
  Table table = format != nullptr      ? read_extra(format->extra, source, options)
                : is_npy(source.bytes) ? array_table(source, parse_npy_header(source), executor)
                : is_idx(source.bytes) ? array_table(source, parse_idx_header(source), executor)
                : is_binary_word_vectors(source.bytes)
                    ? read_binary_word_vectors(source, executor)
                    : parse_text(as_utf8(source, options.encoding, executor), options, executor);
  if (table.rows > max_rows) throw InputError(fmt::format("{}: the limit is {} rows", source.name, max_rows));
  for (std::string& note : std::exchange(table.report.notes, {})) executor.note(std::move(note));
  table.source = source.name;
  return table;
}

Table read_path(const std::string& path, const FileOptions& options, const ExtraReader& read_extra,
                Executor& executor) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  const std::string file = is_folder ? find_tenx_matrix(path) : path;
  Table table = parse(open_source(file, executor), options, read_extra, executor);
  const bool is_tenx = add_tenx_names(table, file, executor);
  if (is_folder) table.source = path.substr(0, path.find_last_not_of('/') + 1);
  if (is_folder && !is_tenx)
    executor.note("The folder lacks barcodes.tsv or features.tsv, so cells and genes have no names.");
  // The file has a row for each gene, but it is the cells that users map.
  const bool turns = options.transpose != is_folder;
  if ((is_tenx || is_folder) && !turns) {
    executor.note(fmt::format("Each row is a gene; {} --transpose makes each row a cell.",
                              is_folder ? "leaving out" : "giving"));
  }
  return turns ? transposed(table, is_tenx ? "barcode" : "name", executor) : std::move(table);
}

}  // namespace

Table parse_source(const Source& source, const FileOptions& options, const Context& context,
                   const ExtraReader& read_extra) {
  Executor executor(context);
  Table table = parse(source, options, read_extra, executor);
  table.report = executor.report();
  return table;
}

Table read_table(const std::string& path, const FileOptions& options, const Context& context,
                 const ExtraReader& read_extra) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw InputError("--decimal must be '.' or ','");
  }
  if (const char c = options.delimiter.value_or(',');
      std::string_view("\"\r\n.+-0123456789eE").find(c) != std::string_view::npos) {
    throw InputError("--delimiter cannot be a quote, a line end or a part of a number");
  }
  Executor executor(context);
  Table table = executor.timed("read", [&] { return read_path(path, options, read_extra, executor); });
  table.report = executor.report();
  return table;
}

Table read_table(const std::string& path, const ReadOptions& options, const Context& context) {
  return read_table(path, options, context, {});
}

}  // namespace lanewise
