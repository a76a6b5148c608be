#include "io/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "io/cells.hpp"
#include "io/records.hpp"
#include "io/sample.hpp"
#include "io/utf8.hpp"

namespace lanewise {
namespace {

using namespace std::string_view_literals;
using Cells = std::vector<std::string_view>;

/// Only the start of a file is searched for signs of a layout, and no printed line is longer.
constexpr std::size_t layout_bytes = 1 << 16;

/// Takes a line and its end off the text.
std::string_view take_whole_line(std::string_view& text) {
  const std::string_view line = text.substr(0, end_of_line(text, 0));
  text.remove_prefix(line.size());
  if (!take_prefix(text, "\r\n") && !text.empty()) text.remove_prefix(1);
  return line;
}

bool is_ellipsis(std::string_view cell) {
  return cell == "..." || cell == ".." || cell == "…" || cell == "·" || cell == "⋮";
}

/// `cut(line, cells)` adds each line's cells.
template <class Cut>
Source join_with_tabs(const Source& text, const Executor& executor, const Cut& cut) {
  const auto joined = std::make_shared<std::string>();
  joined->reserve(text.bytes.size());
  Cells cells;
  std::size_t lines = 0;
  for (std::string_view rest = text.bytes; !rest.empty(); *joined += '\n') {
    if (++lines % 4096 == 0) executor.check_cancelled();
    cells.clear();
    cut(take_whole_line(rest), cells);
    if (cells.size() > 1 && std::ranges::all_of(cells, is_ellipsis)) {
      throw InputError(fmt::format("{}, line {}: this print-out leaves rows out; save the whole table as CSV",
                                   text.name, lines));
    }
    for (std::size_t c = 0; c < cells.size(); ++c) {
      if (c > 0) *joined += '\t';
      const bool needs_quotes = cells[c].find_first_of("\"\t") != std::string_view::npos;
      if (needs_quotes) *joined += '"';
      for (std::string_view cell = cells[c]; !cell.empty(); cell.remove_prefix(1)) {
        if (!cell.starts_with("\\|")) joined->append(cell[0] == '"' ? 2 : 1, cell[0]);
      }
      if (needs_quotes) *joined += '"';
    }
  }
  return {text.name, *joined, joined};
}

/// Without the marks that a printer puts around a whole cell.
std::string_view unmarked(std::string_view cell) {
  cell = trim_spaces(cell);
  for (const std::string_view mark : {"**"sv, "`"sv, "\""sv}) {
    if (cell.size() >= 2 * mark.size() && cell.starts_with(mark) && cell.ends_with(mark) &&
        cell.find(mark, mark.size()) == cell.size() - mark.size()) {
      cell = cell.substr(mark.size(), cell.size() - 2 * mark.size());
    }
  }
  return cell;
}

bool take_bar(std::string_view& text) {
  return take_prefix(text, "|") ||
         (text.starts_with('\xE2') && (take_prefix(text, "│") || take_prefix(text, "┃") ||
                                       take_prefix(text, "┆") || take_prefix(text, "║")));
}

bool is_drawn_rule(std::string_view line) {
  const bool is_markdown =
      line.find("|-") != line.npos && line.find("-|") != line.npos && line.starts_with('|');
  std::size_t strokes = 0, longest = 0;
  for (line = trim_spaces(line); !line.empty(); longest = std::max(longest, strokes)) {
    // The block of box-drawing characters.
    const bool is_box = line.size() >= 3 && (line.starts_with("\xE2\x94") || line.starts_with("\xE2\x95"));
    if (take_bar(line) || take_prefix(line, " ") || take_prefix(line, "+")) {
      strokes = 0;
    } else if (is_box || line[0] == '-' || line[0] == '=' || line[0] == ':') {
      line.remove_prefix(is_box ? 3 : 1);
      ++strokes;
    } else {
      return false;
    }
  }
  return longest >= 3 || is_markdown;
}

void cut_at_bars(std::string_view line, Cells& cells) {
  line = trim_spaces(line);
  const char* begin = line.data();
  while (!line.empty() && cells.size() <= max_columns) {
    const char* end = line.data();
    if (take_bar(line)) {
      cells.push_back(unmarked({begin, end}));
      begin = line.data();
    } else if (!take_prefix(line, "\\|")) {
      line.remove_prefix(1);
    }
  }
  cells.push_back(unmarked({begin, line.data()}));
}

/// A stretch of character positions that some line fills.
struct Span {
  std::size_t begin, end;
  bool has_name, has_values;
  /// A first column that every row fills needs no name.
  bool is_index = false;
};

/// Visits the position of each character that is not a blank.
template <class Visit>
void for_each_mark(std::string_view line, const Visit& visit) {
  std::size_t position = 0;
  for (const char byte : line) {
    if (continues_character(byte)) continue;
    if (byte != ' ') visit(position);
    ++position;
  }
}

/// The longest run of lines with no blank one among them, less comments at its top.
std::string_view longest_block(std::string_view text) {
  std::string_view longest;
  const char* begin = text.data();
  std::size_t lines = 0, most = 0;
  while (!text.empty()) {
    const std::string_view line = take_whole_line(text), content = trim_spaces(line);
    if (content.empty() || (lines == 0 && starts_comment(content))) {
      begin = text.data();
      lines = 0;
    } else if (++lines > most) {
      most = lines;
      longest = {begin, line.end()};
    }
  }
  return longest;
}

/// None if every line has as many words as the first, or the lines are no print-out.
std::vector<Span> find_spans(std::string_view block) {
  enum : unsigned char { named = 1, valued = 2, ruled = 4 };
  std::vector<unsigned char> filled;
  std::size_t first_words = 0, most_indent = 0;
  bool is_even = true;
  while (!block.empty()) {
    const std::string_view line = take_whole_line(block);
    if (line.size() > layout_bytes || line.find('\t') != std::string_view::npos) return {};
    const bool is_rule = is_drawn_rule(line);
    // One long stroke says nothing of the columns.
    if (is_rule && trim_spaces(line).find(' ') == std::string_view::npos) continue;
    filled.resize(std::max(filled.size(), line.size()));
    std::size_t words = 0, next = SIZE_MAX;
    const unsigned char kind = is_rule ? ruled : first_words == 0 ? named : valued;
    for_each_mark(line, [&](std::size_t position) {
      words += position != next ? 1 : 0;
      next = position + 1;
      filled[position] |= kind;
    });
    if (kind == named) first_words = words;
    if (kind == valued) most_indent = std::max(most_indent, line.find_first_not_of(' '));
    is_even &= is_rule || words == first_words;
  }
  std::vector<Span> spans;
  for (std::size_t at = 0; at < filled.size() && !is_even; ++at) {
    if (filled[at] == 0) continue;
    if (spans.empty() || spans.back().end != at) spans.push_back({at, at, false, false});
    spans.back().end = at + 1;
    spans.back().has_name |= (filled[at] & named) != 0;
    spans.back().has_values |= (filled[at] & valued) != 0;
  }
  if (!spans.empty()) spans[0].is_index = !spans[0].has_name && most_indent < spans[0].end;
  return spans;
}

/// A word of a long name, or the time beside a date, joins the neighbour that is one blank away.
void join_parts(std::vector<Span>& spans) {
  for (std::size_t s = 0; s < spans.size();) {
    const bool right = s + 1 < spans.size() && spans[s + 1].begin == spans[s].end + 1;
    const bool left = s > 0 && spans[s].begin == spans[s - 1].end + 1;
    if ((spans[s].has_name && spans[s].has_values) || spans[s].is_index || !(left || right)) {
      ++s;
      continue;
    }
    if (!right) --s;
    spans[s] = {spans[s].begin, spans[s + 1].end, spans[s].has_name || spans[s + 1].has_name,
                spans[s].has_values || spans[s + 1].has_values};
    spans.erase(spans.begin() + static_cast<std::ptrdiff_t>(s) + 1);
  }
}

void cut_at_spans(std::string_view line, const std::vector<Span>& spans, Cells& cells) {
  std::size_t position = 0, at = 0;
  for (const Span& span : spans) {
    const std::size_t begin = at;
    for (; at < line.size() && (position < span.end || continues_character(line[at])); ++at)
      position += !continues_character(line[at]) ? 1 : 0;
    cells.push_back(unmarked(line.substr(begin, at - begin)));
  }
}

/// Such a cell shows that the lines only seemed to be lined up.
bool has_numbers_apart(std::string_view cell) {
  const std::size_t blank = cell.find(' ');
  return blank != std::string_view::npos && is_number(cell.substr(0, blank)) && !is_number(cell) &&
         is_number(cell.substr(cell.rfind(' ')));
}

/// Cells with doubled quotes are rebuilt in `spill`.
void cut_single_quoted(std::string_view line, char delimiter, std::deque<std::string>& spill, Cells& cells) {
  const auto swap_quotes = [](std::string& text) {
    for (char& c : text) c = c == '"' ? '\'' : c == '\'' ? '"' : c;
  };
  spill.clear();
  swap_quotes(spill.emplace_back(line));
  CellScanner scanner(spill.front(), 0, delimiter, spill);
  if (!scanner.start_record(line.size())) return;
  for (const std::string_view cell : Record(scanner).cells) {
    swap_quotes(spill.emplace_back(cell));
    cells.push_back(spill.back());
  }
  if (scanner.fault() != CellScanner::Fault::none) cells = {line};
}

}  // namespace

std::optional<Source> single_quoted_as_tabs(const Source& text, std::size_t start, const Executor& executor) {
  std::string_view rest = trim_spaces(text.bytes.substr(start, layout_bytes));
  const std::string_view header = take_whole_line(rest);
  for (const std::string_view joint : {"','"sv, "', '"sv, "';'"sv, "'\t'"sv}) {
    if (!header.starts_with('\'') || header.find(joint) == std::string_view::npos) continue;
    std::deque<std::string> spill;
    return join_with_tabs(text, executor, [&](std::string_view line, Cells& cells) {
      cut_single_quoted(line, joint[1], spill, cells);
    });
  }
  return std::nullopt;
}

std::optional<Source> without_line_quotes(const Source& text, std::size_t start) {
  if (!trim_spaces(text.bytes.substr(start, layout_bytes)).starts_with('"')) return std::nullopt;
  const auto inner = std::make_shared<std::string>(text.bytes.substr(0, start));
  std::deque<std::string> spill;
  for (std::string_view rest = text.bytes.substr(start); !rest.empty(); *inner += '\n') {
    const std::string_view line = take_whole_line(rest);
    CellScanner scanner(line, 0, ',', spill);
    if (!scanner.start_record(line.size())) continue;
    const std::string_view cell = scanner.cell();
    if (scanner.has_cell() || cell.size() + 2 > line.size() || cell.empty()) return std::nullopt;
    *inner += cell;
    spill.clear();
  }
  return Source{text.name, *inner, inner};
}

std::optional<Source> drawn_as_tabs(const Source& text, std::size_t start, const Executor& executor) {
  // A rule stands below the header, which has bars.
  Cells above;
  std::string_view rest = text.bytes.substr(start, layout_bytes);
  for (std::size_t lines = 0;; ++lines) {
    if (rest.empty() || lines == 30) return std::nullopt;
    const std::string_view line = take_whole_line(rest);
    if (above.size() > 1 && is_drawn_rule(line)) break;
    above.clear();
    if (!is_drawn_rule(line)) cut_at_bars(line, above);
  }
  const bool is_boxed = above.front().empty() && above.back().empty();
  return join_with_tabs(text, executor, [&](std::string_view line, Cells& cells) {
    if (is_drawn_rule(line)) return;
    cut_at_bars(line, cells);
    if (is_boxed && cells.size() > 1 && cells.back().empty()) cells.pop_back();
    if (is_boxed && cells.size() > 1 && cells.front().empty()) cells.erase(cells.begin());
  });
}

std::optional<Source> aligned_as_tabs(const Source& text, std::size_t start, const Executor& executor) {
  if (text.bytes.substr(start, layout_bytes).find("  ") == std::string_view::npos) return std::nullopt;
  // A large file is not searched to its end for a first uneven line.
  const std::string_view head = text.bytes.substr(start, 64 * layout_bytes);
  if (start + head.size() < text.bytes.size() &&
      find_spans(longest_block(head.substr(0, head.find_last_of("\r\n")))).empty())
    return std::nullopt;
  const std::string_view block = longest_block(text.bytes.substr(start));
  std::vector<Span> spans = find_spans(block);
  join_parts(spans);
  if (spans.size() < 2 || std::ranges::count(spans, false, &Span::has_name) > 1) return std::nullopt;

  std::size_t outside = 0;
  bool is_sound = true;
  Source tabs = join_with_tabs(text, executor, [&](std::string_view line, Cells& cells) {
    if (is_drawn_rule(line) || trim_spaces(line).empty()) return;
    if (line.begin() < block.begin() || line.end() > block.end()) {
      cells.push_back(trim_spaces(line));
      // Rows past a blank line must not pass for notes.
      outside += starts_comment(cells[0]) ? 0 : line.find("  ") != std::string_view::npos ? 10 : 1;
      return;
    }
    cut_at_spans(line, spans, cells);
    is_sound = is_sound && std::ranges::none_of(cells, has_numbers_apart);
  });
  if (!is_sound || outside >= 10 || Sample(tabs.bytes, '\t').numeric_columns() == 0) return std::nullopt;
  return tabs;
}

}  // namespace lanewise
