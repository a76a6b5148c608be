#include "lanewise/table.hpp"

#include <fmt/core.h>

#include "base/indices.hpp"
#include "io/arrays.hpp"
#include "io/delimited.hpp"
#include "io/encoding.hpp"
#include "io/parse.hpp"

namespace lanewise {
namespace {

Table parse(const Source& source, const ReadOptions& options, Executor& executor) {
  // The format is told by the bytes, so names and pipes do not matter.
  Table table = is_npy(source.bytes) ? array_table(source, parse_npy_header(source), executor)
                : is_idx(source.bytes)
                    ? array_table(source, parse_idx_header(source), executor)
                    : read_delimited(as_utf8(source, options.encoding, executor), options, executor);
  if (table.rows > max_rows) throw InputError(fmt::format("{}: the limit is {} rows", source.name, max_rows));
  table.source = source.name;
  return table;
}

}  // namespace

Table parse_source(const Source& source, const ReadOptions& options, const Context& context) {
  Executor executor(context);
  return parse(source, options, executor);
}

Table read_table(const std::string& path, const ReadOptions& options, const Context& context) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw InputError("--decimal must be '.' or ','");
  }
  if (const char c = options.delimiter.value_or(',');
      std::string_view("\"\r\n.+-0123456789eE").find(c) != std::string_view::npos) {
    throw InputError("--delimiter cannot be a quote, a line end or a part of a number");
  }
  Executor executor(context);
  Table table = executor.timed("read", [&] { return parse(open_source(path, executor), options, executor); });
  table.report = executor.report();
  return table;
}

}  // namespace lanewise
