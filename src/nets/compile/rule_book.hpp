// The rules that hold so far, and the program that they make.
#pragma once

#include <map>
#include <memory>

#include "nets/compile/code.hpp"
#include "nets/language/sources.hpp"
#include "nets/language/vocabulary.hpp"

namespace lanewise::nets {

class RuleBook {
 public:
  RuleBook(Sources& sources, const Vocabulary& vocabulary);

  /// It replaces an earlier rule for the same pair.
  void add(const std::shared_ptr<const Statement>& rule);
  /// The same object, until a rule or a kind is added.
  std::shared_ptr<const Program> program();

 private:
  using Kinds = std::pair<Kind, Kind>;
  struct Entry {
    /// Null for a general rule.
    std::shared_ptr<const Statement> rule = {};
    TermId own = 0;
    std::shared_ptr<const Code> code = {};
  };
  using Entries = std::map<Kinds, Entry>;

  static void enter(const std::shared_ptr<const Statement>& rule, Entries& entries);
  void link();

  Sources& sources_;
  const Vocabulary& vocabulary_;
  std::uint32_t general_site_;
  /// By the own kind and the partner's.
  Entries users_, built_in_;
  std::size_t built_in_rules_ = 0;
  bool has_integer_tails_ = false;
  std::shared_ptr<const Program> program_;
};

}  // namespace lanewise::nets
