#include "fpga/packets.hpp"

#include <fmt/core.h>

namespace lanewise::fpga {

Packets ask(Transport& core, const Packets& requests, Request answered, std::size_t replies) {
  Packets answers = core.exchange(requests, replies);
  for (std::size_t i = 0; i < replies; ++i) {
    const Word head = answers[i][0];
    if (field(head, 0, 16) == static_cast<Word>(answered)) continue;
    throw Error(
        fmt::format("the core answered request {} with status {}", field(head, 0, 8), field(head, 8, 8)));
  }
  return answers;
}

Word describe(Transport& core, Request work) {
  constexpr Word format_version = 1;
  Packets request;
  std::ranges::fill(request.add(core.beat_words()), static_cast<Word>(Request::describe));
  const Word answer = ask(core, request, Request::describe, 1).words[0];
  if (field(answer, 16, 8) != format_version || field(answer, 24, 8) != static_cast<Word>(work))
    throw Error("the core is of another kind or version than this driver; build both from one source");
  return field(answer, 32, 32);
}

}  // namespace lanewise::fpga
