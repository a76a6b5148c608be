#include "io/fasta.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "io/lines.hpp"

namespace lanewise {
namespace {

constexpr std::size_t most_title_lines = 20;

bool is_fasta_comment(std::string_view line) { return line.starts_with(';') || line.starts_with('#'); }

/// Appends the letters, and returns the rest of the line from the first character that has no place in one.
std::string_view take_letters(std::string_view line, std::string& letters) {
  constexpr std::string_view marks = "*-./\\~_";
  for (line = trim_spaces(line); !line.empty();) {
    const char c = line.front();
    if (is_letter(c)) {
      letters += to_upper(c);
    } else if (c == '?') {
      letters += 'X';
    } else if (!is_digit(c) && marks.find(c) == std::string_view::npos) {
      const std::string_view trimmed = trim_spaces(line);
      if (trimmed.size() == line.size()) break;
      line = trimmed;
      continue;
    }
    line.remove_prefix(1);
  }
  return line;
}

[[noreturn]] void refuse_character(const Source& text, std::string_view rest, const Sequence& record) {
  refuse_line(text, rest,
              fmt::format("record '{}' has a character that is no residue, at '{}'; remove it, or start the "
                          "line with > if it is a header",
                          excerpt(record.name), excerpt(rest.substr(0, rest.find(' ')))));
}

/// The format that a first line gives away.
std::string_view other_format(std::string_view line) {
  constexpr std::pair<std::string_view, std::string_view> openings[] = {
      {"@", "FASTQ or SAM"},        {"LOCUS ", "GenBank"},  {"ID   ", "EMBL or UniProt text"},
      {"CLUSTAL", "Clustal"},       {"#NEXUS", "NEXUS"},    {"<", "HTML or XML"},
      {"# STOCKHOLM", "Stockholm"}, {"{\\rtf", "rich text"}};
  for (const auto& [opening, format] : openings) {
    if (line.starts_with(opening)) return format;
  }
  return {};
}

bool looks_like_residues(std::string_view line) {
  std::string letters;
  const auto blanks = static_cast<std::size_t>(std::ranges::count(line, ' '));
  return take_letters(line, letters).empty() && letters.size() >= 20 && letters.size() >= 9 * blanks;
}

/// Takes off what stands above the first header.
void skip_fasta_title(const Source& text, std::string_view& rest, Executor& executor) {
  std::string_view ahead = rest;
  const std::string_view first = trim_spaces(take_line(ahead));
  if (first.empty()) throw InputError(fmt::format("{}: the file is empty; check the path", text.name));
  if (first.starts_with("PssmWithParameters"))
    refuse_line(text, first, "this is a checkpoint of PSI-BLAST; have that write -out_ascii_pssm instead");
  if (const std::string_view format = other_format(first); !format.empty())
    refuse_line(text, first, fmt::format("this looks like {}, not FASTA; save it as FASTA", format));
  std::size_t titles = 0;
  for (ahead = rest; !ahead.empty() && titles <= most_title_lines; rest = ahead) {
    const std::string_view line = trim_spaces(take_line(ahead));
    if (line.starts_with('>')) {
      if (titles > 0)
        executor.note(fmt::format("{}: left out the text above the first header, from '{}'.", text.name,
                                  excerpt(first)));
      return;
    }
    if (line.empty() || is_fasta_comment(line)) continue;
    if (looks_like_residues(line))
      refuse_line(text, line, "not FASTA: these letters have no header; put a line such as >name above them");
    ++titles;
  }
  refuse_line(text, first, "not FASTA: no header starts the file; each record needs a line such as >name");
}

/// NBRF/PIR headers, such as >P1;name, have a line of description below them. >F1;size=12 is plain FASTA.
void skip_pir_parts(std::string_view& header, std::string_view& rest) {
  constexpr std::string_view types[] = {"P1;", "F1;", "DL;", "DC;", "RL;", "RC;", "N1;", "N3;"};
  if (std::ranges::count(types, header.substr(0, 3)) == 0) return;
  std::string_view after = rest.substr(std::min<std::size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
  const std::string_view description = take_run(after, [](char c) { return !is_line_end(c); });
  if (looks_like_residues(description) || first_word(header).find('=') != std::string_view::npos) return;
  header.remove_prefix(3);
  rest = after;
}

/// Residues are printed in blocks of one size, of which the last may be shorter.
bool looks_like_words(std::string_view line) {
  std::size_t block = 0, last = 0;
  for (std::string_view word; !(word = take_field(line)).empty();) {
    if (std::ranges::none_of(word, is_letter)) continue;
    if (block == 0) block = last = word.size();
    if (last != block || word.size() > block + 1) return true;
    last = word.size();
  }
  return false;
}

class FastaParser {
 public:
  explicit FastaParser(const Source& text) : text_(text) {}

  /// `between_records` may throw, to cancel.
  std::vector<Sequence> parse(std::string_view rest, const auto& between_records) {
    while (!rest.empty()) {
      std::string_view line = trim_spaces(take_line(rest));
      if (line.empty() || is_fasta_comment(line)) continue;
      if (first_words.empty() && looks_like_words(line.substr(0, line.find('>')))) first_words = line;
      // Joining files can put a header in mid-line, or behind a byte-order mark.
      if (!line.starts_with('>')) line = take_letters(line, records_.back().letters);
      take_prefix(line, "\uFEFF");
      if (line.empty()) continue;
      if (!take_prefix(line, ">")) refuse_character(text_, line, records_.back());
      between_records();
      skip_pir_parts(line, rest);
      start_record(line);
    }
    require_letters();
    return std::move(records_);
  }

  /// The first line that was read as residues but may be text.
  std::string_view first_words;

 private:
  void start_record(std::string_view header) {
    if (!records_.empty()) require_letters();
    const std::string_view passed(counted_, header.data());
    line_ += line_at(passed, passed.size()) - 1;
    counted_ = header.data();
    const std::string_view word = first_word(header);
    records_.push_back({word.empty() ? fmt::format("record_{}", records_.size() + 1) : std::string(word), "",
                        fmt::format("{}, line {}", text_.name, line_)});
  }

  void require_letters() const {
    const Sequence& last = records_.back();
    if (last.letters.empty()) {
      throw InputError(fmt::format("{}: record '{}' has no letters; add them below the header, or remove it",
                                   last.place, excerpt(last.name)));
    }
  }

  const Source& text_;
  std::vector<Sequence> records_;
  /// `counted_` lies on line `line_`.
  const char* counted_ = text_.bytes.data();
  std::size_t line_ = 1;
};

}  // namespace

std::vector<Sequence> parse_fasta(const Source& text, Executor& executor) {
  std::string_view rest = text.bytes;
  skip_fasta_title(text, rest, executor);
  FastaParser parser(text);
  std::vector<Sequence> records = parser.parse(rest, [&] { executor.check_cancelled(); });
  if (const std::string_view words = parser.first_words; !words.empty()) {
    executor.note(fmt::format("{}, line {}: '{}' was read as residues. If it is text, start it with > or ;.",
                              text.name, line_at(text.bytes, words.data() - text.bytes.data()),
                              excerpt(words)));
  }
  std::unordered_set<std::string_view> names;
  const auto twin =
      std::ranges::find_if(records, [&](const Sequence& own) { return !names.insert(own.name).second; });
  if (twin != records.end()) {
    executor.note(fmt::format("{}: an earlier record is named '{}' too. A name ends at the first space.",
                              twin->place, excerpt(twin->name)));
  }
  return records;
}

Sequence parse_pasted_sequence(const std::string& name, std::string_view text) {
  const Source source{name, text, nullptr};
  if (trim_spaces(text).starts_with('>')) {
    std::vector<Sequence> records = FastaParser(source).parse(text, [] {});
    if (records.size() > 1) {
      throw InputError(fmt::format("{}: the text has {} records; give them as a list, or the file's path",
                                   name, records.size()));
    }
    return std::move(records[0]);
  }
  Sequence record{name, ""};
  while (!text.empty()) {
    const std::string_view rest = take_letters(take_line(text), record.letters);
    if (!rest.empty()) refuse_character(source, rest, record);
  }
  return record;
}

}  // namespace lanewise
