// Reading one table of a scene. Every fault names its line and key.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/value.hpp"
#include "sim/vec3.hpp"

namespace lanewise::sim {

using Words = std::vector<std::string_view>;

/// A key without a fallback must be there.
class Section {
 public:
  enum Bound { any, positive, not_negative, fraction };

  Section(const Value& table, std::string file, std::string path = "");

  /// Refuses all other keys. Call it first, so that a misspelt key is not reported as a missing one.
  const Section& allow(const Words& keys) const;

  const Value* find(std::string_view key) const { return table_->find(key); }
  bool has(std::string_view key) const { return find(key) != nullptr; }
  double number(std::string_view key, Bound bound, std::optional<double> fallback = {}) const;
  std::size_t whole(std::string_view key, std::size_t least, std::size_t most,
                    std::optional<std::size_t> fallback = {}) const;
  /// Two numbers leave z at 0.
  Vec3 vector(std::string_view key, std::optional<Vec3> fallback = {}) const;
  /// Of length 1.
  Vec3 direction(std::string_view key, std::optional<Vec3> fallback = {}) const;
  /// Positive: one for each axis, or one for all.
  Vec3 sizes(std::string_view key, std::size_t axes, bool are_whole) const;
  bool truth(std::string_view key, bool fallback) const;
  std::string text(std::string_view key, std::optional<std::string> fallback = {}) const;
  /// In any case.
  std::string_view choice(std::string_view key, const Words& words, std::string_view fallback = "") const;
  /// An empty one if it is absent.
  Section table(std::string_view key) const;
  /// Of `[[key]]`, or the one of `[key]`. No `keys` allow any.
  std::vector<Section> tables(std::string_view key, const Words& keys, std::size_t most) const;

  /// Such as "scene.toml, line 3": the key's own, or else the table's.
  std::string place(std::string_view key = "") const;
  /// The cause follows the key's name.
  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const;

 private:
  const Value* typed(std::string_view key, Value::Type type, bool is_needed, std::string_view wanted) const;

  const Value* table_;
  std::string file_, path_;
};

}  // namespace lanewise::sim
