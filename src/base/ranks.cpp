#include "base/ranks.hpp"

#include <fmt/core.h>

#include "base/trace.hpp"
#include "lanewise/context.hpp"

namespace lanewise {

Ranks& Ranks::alone() {
  static Ranks one(0, 1);
  return one;
}

void Ranks::transfer(std::vector<Sent> sent, std::vector<Room> rooms) {
  std::ranges::copy(std::exchange(sent[rank_], {}), std::exchange(rooms[rank_], {}).begin());
  if (is_alone()) return;
  std::size_t bytes = 0;
  for (const Sent& own : sent) bytes += own.size();
  bytes_sent_ += bytes;
  const auto start = std::chrono::steady_clock::now();
  exchange(sent, rooms);
  // A trace then shows each stage's traffic and waiting.
  if (Trace::Span* span = Trace::open("exchange", false, start)) {
    span->seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    Trace::count_bytes(bytes), Trace::close(span);
  }
}

void Ranks::pass_on(std::size_t step, Sent sent, Room room) {
  std::vector<Sent> all_sent(count_);
  std::vector<Room> rooms(count_);
  all_sent[(rank_ + step) % count_] = sent, rooms[(rank_ + count_ - step) % count_] = room;
  transfer(std::move(all_sent), std::move(rooms));
}

Buffer<std::size_t> Ranks::turned(const Buffer<std::size_t>& sizes) {
  Buffer<std::size_t> own = sizes, theirs(count_);
  const Buffer<std::size_t> ones(count_, 1);
  const std::vector<Room> sent = cut(std::span(own), ones);
  transfer({sent.begin(), sent.end()}, cut(std::span(theirs), ones));
  return theirs;
}

Share Share::of_all(std::size_t rows, Ranks& ranks) {
  if (ranks.is_alone()) return Share(rows);
  if (const auto [fewest, most] = std::ranges::minmax(ranks.each(rows)); fewest != most) {
    throw InputError(
        fmt::format("one rank finds {} rows and another {}; all must read the same file", fewest, most));
  }
  if (rows < ranks.count())
    throw InputError(fmt::format("{} rows are too few for {} ranks; start fewer", rows, ranks.count()));
  return of_own(rows * (ranks.rank() + 1) / ranks.count() - rows * ranks.rank() / ranks.count(), ranks);
}

Share Share::of_own(std::size_t rows, Ranks& ranks) {
  Share share(rows);
  const Buffer<std::size_t> counts = ranks.each(rows);
  share.ranks = &ranks;
  share.first = std::accumulate(counts.data(), &counts[ranks.rank()], std::size_t{0});
  share.all = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  return share;
}

}  // namespace lanewise
