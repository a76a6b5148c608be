// Checks that every way of running a net must pass.
#pragma once

#include <gmock/gmock.h>

#include "nets/session.hpp"
#include "support/random_nets.hpp"

namespace lanewise::test {

struct NetBackEnd {
  std::string device = "cpu";
  int threads = 1;
  bool uses_machine_code = false;
  /// Short, so that threads hand over pairs all the time.
  std::size_t stretch = 3;

  NetResult run(const std::string& text, NetOptions options = {}) const {
    Context context;
    context.device = device;
    context.threads = threads;
    options.list_items = SIZE_MAX;
    if (options.max_memory == 0) options.max_memory = std::size_t{1} << 30;
    nets::Session session(options, context, "UTF-8", {stretch, 0, uses_machine_code});
    session.run(session.reader().read_text("test", text, nets::Lexer::Mode::file));
    return session.result();
  }

  std::string error_of(const std::string& text, const NetOptions& options = {}) const {
    try {
      return "no error, but " + run(text, options).output;
    } catch (const InputError& error) {
      return error.what();
    }
  }
};

inline void expect_plain_normal_forms(const NetBackEnd& back_end, std::size_t nets, std::size_t kinds,
                                      std::size_t agents) {
  std::uint64_t all = 0;
  for (std::uint64_t seed = 0; seed < nets; ++seed) {
    RandomNet net(seed, kinds, agents);
    const NetResult result = back_end.run(net.text());
    ASSERT_EQ(std::pair(result.output, result.interactions), net.normal_form()) << "seed " << seed;
    all += result.interactions;
  }
  EXPECT_GT(all, nets * agents / 2);
}

/// An expression's text and its value, with 63 bits. It never divides by zero.
inline std::pair<std::string, std::int64_t> random_expression(Random random, int depth, std::int64_t a,
                                                              std::int64_t b) {
  constexpr std::int64_t constants[] = {
      0, 1, 2, 3, 7, 64, 1000000007, 1073741823, 1073741824, 3000000000, 4611686018427387903};
  const std::size_t choice = random.below(depth == 0 ? 3 : 18, 0);
  const std::int64_t constant = constants[random.below(std::size(constants), 1)];
  if (choice < 3)
    return choice == 0   ? std::pair<std::string, std::int64_t>("a", a)
           : choice == 1 ? std::pair<std::string, std::int64_t>("b", b)
                         : std::pair(std::to_string(constant), constant);
  const auto [left, x] = random_expression(random.stream(0), depth - 1, a, b);
  const auto [right, y] = random_expression(random.stream(1), random.below(2, 2) == 0 ? 0 : depth - 1, a, b);
  __extension__ const __int128 wide = x;
  const auto wrapped = [](auto value) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(value) << 1) >> 1;
  };
  if (choice < 5)
    return {fmt::format("({}{})", choice == 3 ? '-' : '!', left),
            choice == 3 ? wrapped(-wide) : wrapped(x == 0)};
  const std::pair<const char*, std::int64_t> results[] = {
      {"+", wrapped(wide + y)},
      {"-", wrapped(wide - y)},
      {"*", wrapped(wide * y)},
      {"<", x < y},
      {"<=", x <= y},
      {">", x > y},
      {">=", x >= y},
      {"==", x == y},
      {"!=", x != y},
      {"&&", x != 0 && y != 0},
      {"||", x != 0 || y != 0},
      {y == 0 ? "+" : "/", y == 0 ? x : wrapped(wide / y)},
      {y == 0 ? "+" : "%", y == 0 ? x : x % y}};
  return {fmt::format("({} {} {})", left, results[choice - 5].first, right), results[choice - 5].second};
}

/// In rules, in guards, and in a net of their own.
inline void expect_plain_arithmetic(const NetBackEnd& back_end, std::size_t count) {
  std::string rules, nets, expected;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    const Random random(seed);
    const std::int64_t a = static_cast<std::int64_t>(random.bits(5)) >> (1 + random.below(63, 6)),
                       b = static_cast<std::int64_t>(random.bits(7)) >> (1 + random.below(63, 8));
    const auto [text, value] = random_expression(random, 3, a, b);
    rules += fmt::format("f{0}(r, int a) >< (int b) | {1} => r~(Yes, {1}) | _ => r~(No, {1});\n", seed, text);
    nets += fmt::format("f{}(x, a)~b, y~{} where a={} b={}; x y; free x y;\n", seed, text, a, b);
    expected += fmt::format("({0},{1}) {1}\n", value != 0 ? "Yes" : "No", value);
  }
  EXPECT_EQ(back_end.run(rules + nets).output, expected);
}

constexpr std::string_view list_rules = R"(
up(r, int i) >< (int n) | i>n => r~[] | _ => r~i:t, up(t, i+1)~n;
sum(r, int s) >< [] => r~s;
sum(r, int s) >< (int x):t => sum(r, s+x)~t;
tree(r) >< (int d) | d==0 => r~Leaf(1) | _ => r~Fork(a, b), tree(a)~(d-1), tree(b)~(d-1);
count(r) >< Leaf(int n) => r~n;
count(r) >< Fork(a, b) => r << Add(p, q), count(p)~a, count(q)~b;
)";

/// Streams and trees that are copied, merged and erased while they grow.
inline void expect_sums_of_copies(const NetBackEnd& back_end, std::size_t items, int depth) {
  const std::string net = fmt::format(
      "up(l, 1)~{}, Dup(l1, l2)~l, Dup(l3, l4)~l2, Eraser~l4, m << Merger(l1, l3), sum(s, 0)~m,"
      "tree(t)~{}, Dup(t1, t2)~t, count(c)~t1, count(d)~t2; s c d;",
      items, depth);
  EXPECT_EQ(back_end.run(std::string(list_rules) + net).output,
            fmt::format("{0} {1} {1}\n", items * (items + 1), 1 << depth));
}

inline void expect_faults_to_be_named(const NetBackEnd& back_end) {
  using testing::HasSubstr;
  const std::string rules =
      "f(r, int a) >< (int b) | b<0 => f(r, a)~K | _ => r~(a/b, a%(b-1), rand(b-2));\n"
      "spin() >< (int n) => spin()~n; grow(r) >< (int n) => r~n:t, grow(t)~n;\n";
  for (const auto& [net, message] : {std::pair("f(r, 1)~0;", "line 1, column 54: division by zero"),
                                     {"f(r, 1)~1;", "line 1, column 59: division by zero"},
                                     {"f(r, 1)~2;", "line 1, column 67: rand(0)"},
                                     {"r << Div(1, 0);", "line 3, column 6: division by zero"},
                                     {"f(r, y)~3;", "line 1, column 10: this int port holds a wire"},
                                     {"f(r, K)~3;", "line 1, column 10: this int port holds K"},
                                     {"f(r, 1)~-1;", "line 1, column 41: K comes from here"},
                                     {"f(r, 1)~-1;", "line 1, column 33: f comes from here"}}) {
    EXPECT_THAT(back_end.error_of(rules + net), HasSubstr(message));
  }
  NetOptions limits;
  limits.max_interactions = 100;
  EXPECT_THAT(back_end.error_of(rules + "spin()~0;", limits), HasSubstr("more than 100 interactions"));
  limits = {};
  limits.max_memory = std::size_t{1} << 20;
  EXPECT_THAT(back_end.error_of(rules + "grow(r)~0;", limits), HasSubstr("more than 1 MiB"));
}

}  // namespace lanewise::test
