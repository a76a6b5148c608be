#include "nets/compile/wiring.hpp"

#include "base/indices.hpp"

namespace lanewise::nets {

Wiring::Wiring(const Statement& statement, const Arm& arm)
    : terms_(statement.terms), ends_(statement.variables.size()), replaced_by_(ends_.size()) {
  for (std::uint32_t link = 0; link < arm.links.size(); ++link) {
    const auto note_end = [&](TermId id) {
      if (terms_[id].form == Form::wire) ends_[terms_[id].value].push_back(link);
      return 0;
    };
    for (const TermId side : {arm.links[link].left, arm.links[link].right})
      fold<int>(side, note_end, [](const Term&, std::span<int>) { return 0; });
  }
  // A link that dissolves becomes part of the one with its name's other end. Within one part that would be a
  // loop.
  std::vector<std::uint32_t> part_of = all_indices(arm.links.size());
  const auto part = [&](std::uint32_t link) {
    while (part_of[link] != link) link = part_of[link] = part_of[part_of[link]];
    return link;
  };
  const auto dissolve = [&](TermId name, TermId other) {
    const Term& term = terms_[name];
    if (term.form != Form::wire || !has_both_ends(term.value)) return false;
    const std::uint32_t a = part(ends_[term.value][0]), b = part(ends_[term.value][1]);
    if (a == b) return false;
    part_of[a] = b;
    replaced_by_[term.value] = other;
    return true;
  };
  for (const Link& link : arm.links) {
    const TermId left = resolve(link.left), right = resolve(link.right);
    if (!dissolve(left, right) && !dissolve(right, left)) links_.push_back({left, right});
  }
}

TermId Wiring::resolve(TermId id) const {
  while (terms_[id].form == Form::wire) {
    const std::optional<TermId>& other = replaced_by_[terms_[id].value];
    if (!other) break;
    id = *other;
  }
  return id;
}

}  // namespace lanewise::nets
