#include "align/alphabet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/cells.hpp"

namespace lanewise::align {
namespace {

constexpr std::string_view only_in_protein = "EFIJLOPQZ";

/// The letters in one or more sequences.
struct Census {
  std::array<std::size_t, letter_count> counts{};
  std::size_t total = 0;

  void add(std::string_view letters) {
    for (const char letter : letters) ++counts[code_of(to_upper(letter))];
    total += letters.size();
  }
  std::size_t of(std::string_view letters) const {
    std::size_t sum = 0;
    for (const char letter : letters) sum += counts[code_of(letter)];
    return sum;
  }
  bool could_be_dna() const { return of(only_in_protein) == 0; }
  /// Primers have many ambiguous letters, and X masks either alphabet.
  bool is_mostly_bases() const {
    return 100 * of("ACGTUN") >= (could_be_dna() ? 75 : 90) * (total - of("X"));
  }
  /// Runs such as AAAA or GAGAGA are as likely to be peptides.
  bool shows_dna() const {
    return is_mostly_bases() && (of("A") > 0) + (of("C") > 0) + (of("G") > 0) + (of("TU") > 0) >= 3 &&
           total >= 10;
  }
};

Census census_of(std::span<const Sequence> sequences) {
  Census census;
  for (const Sequence& sequence : sequences) census.add(sequence.letters);
  return census;
}

void require_dna(std::span<const Sequence> sequences) {
  for (const Sequence& sequence : sequences) {
    const Census census = census_of({&sequence, 1});
    const auto odd = std::ranges::find_if(
        sequence.letters, [](char c) { return only_in_protein.find(to_upper(c)) != std::string_view::npos; });
    if (odd != sequence.letters.end()) {
      throw InputError(fmt::format(
          "{} has {} at position {}, which is no base, but DNA is being compared; {}", describe(sequence),
          *odd, odd - sequence.letters.begin() + 1,
          census.is_mostly_bases()
              ? "correct it, or write N"
              : "it looks like protein, so give protein on both sides, translated where needed, and "
                "no option that is for DNA, such as --match"));
    }
  }
}

void note_dna_among(std::span<const Sequence> proteins, Executor& executor) {
  constexpr std::size_t telling_length = 30;
  const auto found = std::ranges::find_if(proteins, [](const Sequence& sequence) {
    return sequence.letters.size() >= telling_length && census_of({&sequence, 1}).shows_dna();
  });
  if (found != proteins.end())
    executor.note(fmt::format("{} looks like DNA, but is scored as protein.", describe(*found)));
}

}  // namespace

std::string describe(const Sequence& sequence) {
  return fmt::format("{}{}record '{}'", sequence.place, sequence.place.empty() ? "" : ": ",
                     excerpt(sequence.name));
}

void check_letters(const Sequence& sequence) {
  const std::string& letters = sequence.letters;
  if (letters.empty()) throw InputError(describe(sequence) + " has no letters; add some, or leave it out");
  if (letters.size() > max_letters) {
    throw InputError(fmt::format("{} has {} letters, and the limit is {}; cut it into parts",
                                 describe(sequence), letters.size(), max_letters));
  }
  if (const auto odd = std::ranges::find_if_not(letters, is_letter); odd != letters.end()) {
    throw InputError(fmt::format("{} has a character that is no letter at position {}; remove it",
                                 describe(sequence), odd - letters.begin() + 1));
  }
}

Alphabet alphabet_of_columns(std::string_view letters, const std::string& owner) {
  const bool is_dna = letters.find_first_of(only_in_protein) == std::string_view::npos;
  for (const char needed : std::string_view(is_dna ? "ACGT" : "ARNDCQEGHILKMFPSTWYV")) {
    if (letters.find(needed) == std::string_view::npos &&
        !(is_dna && needed == 'T' && letters.find('U') != std::string_view::npos)) {
      throw InputError(fmt::format("{} has no scores for {}; add them", owner, needed));
    }
  }
  return is_dna ? Alphabet::dna : Alphabet::protein;
}

Alphabet settle_alphabet(Alphabet given, std::span<const Sequence> queries,
                         std::span<const Sequence> subjects, Executor& executor) {
  if (given == Alphabet::automatic) {
    // A few bases in a row could be a peptide, so a short list does not overrule plain protein.
    constexpr std::size_t telling_total = 30;
    const Census a = census_of(queries), b = census_of(subjects);
    const auto decides = [](const Census& one, const Census& other) {
      return one.shows_dna() && (one.total >= telling_total || other.is_mostly_bases());
    };
    given = decides(a, b) || decides(b, a) ? Alphabet::dna : Alphabet::protein;
    if (given == Alphabet::protein && a.could_be_dna() && b.could_be_dna() &&
        (a.is_mostly_bases() || b.is_mostly_bases()))
      executor.note("The letters could be DNA too, but are scored as protein; --alphabet dna changes that.");
  }
  for (const std::span<const Sequence> sequences : {queries, subjects})
    given == Alphabet::dna ? require_dna(sequences) : note_dna_among(sequences, executor);
  return given;
}

Code read_letter(char letter, Alphabet alphabet) {
  letter = to_upper(letter);
  if (alphabet == Alphabet::dna) letter = letter == 'U' ? 'T' : letter == 'X' ? 'N' : letter;
  return code_of(letter);
}

std::vector<Code> encode(std::string_view letters, Alphabet alphabet) {
  std::vector<Code> codes(letters.size());
  std::ranges::transform(letters, codes.begin(), [&](char letter) { return read_letter(letter, alphabet); });
  return codes;
}

bool are_identical(char a, char b, Alphabet alphabet) {
  if (a == '-' || b == '-') return false;
  const Code code = read_letter(a, alphabet);
  const char letter = static_cast<char>('A' + code);
  const bool is_known = alphabet == Alphabet::dna
                            ? std::string_view("ACGT").find(letter) != std::string_view::npos
                            : letter != 'X';
  return is_known && code == read_letter(b, alphabet);
}

char complement(char base) {
  constexpr std::string_view from = "ACGTURYKMBVDH", to = "TGCAAYRMKVBHD";
  const std::size_t place = from.find(base);
  return place == std::string_view::npos ? base : to[place];
}

}  // namespace lanewise::align
