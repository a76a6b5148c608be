// The whole program, which the executable and the Python package both start.
#pragma once

#include "base/ranks.hpp"
#include "io/parse.hpp"

namespace lanewise::cli {

/// Takes over the process's signals, runs the command that the arguments name, and returns the exit status.
/// `read_extra` may handle the signals itself while it runs.
int run_program(int argc, char** argv, const ExtraReader& read_extra = {});

struct Outcome {
  int status = 0;
  /// Of a failure.
  std::string message;
};

/// The same for the commands that ranks can share. It leaves the message to the caller.
Outcome run_on_ranks(int argc, char** argv, Ranks& ranks);

}  // namespace lanewise::cli
