// Rules and names that last from one statement to the next.
#pragma once

#include "lanewise/nets.hpp"
#include "nets/compile/rule_book.hpp"
#include "nets/language/reader.hpp"
#include "nets/names.hpp"
#include "nets/reducer.hpp"

namespace lanewise::nets {

class Session {
 public:
  Session(NetOptions options, const Context& context, std::string encoding = "UTF-8", Tuning tuning = {});

  Reader& reader() { return reader_; }
  Executor& executor() { return executor_; }
  Referee& referee() { return referee_; }

  /// False after an `exit`. The session stays usable after an error.
  bool run(const Statements& statements);
  /// Builds a net, and returns it and its first steps in Graphviz's language.
  std::string draw(const Statement& net, std::size_t steps);

  /// Takes the output so far.
  NetResult result();

 private:
  /// Enters the rules, and returns each net's program.
  Programs take_rules(const Statements& statements);
  void execute(const Statement& statement);
  void print_terms(const Statement& statement);
  void print_interface();
  void print_node_count();
  void free_name(std::string_view name);
  void print(const std::string& text);
  NetView view() { return {names_, vocabulary_, reducer_.worker().words}; }

  NetOptions options_;
  Executor executor_;
  Sources sources_;
  Vocabulary vocabulary_;
  Reader reader_;
  RuleBook rules_{sources_, vocabulary_};
  Referee referee_{sources_, vocabulary_, options_.max_interactions};
  Dice dice_;
  Rounds rounds_;
  Reducer reducer_;
  Names names_;
  std::string output_;
};

}  // namespace lanewise::nets
