#include "page/shell.hpp"

namespace lanewise::page {
namespace {

constexpr std::string_view markup =
#include "embedded/kit/shell.html.inc"
    ;
constexpr std::string_view kit_style =
#include "embedded/kit/kit.css.inc"
    ;
// In this order, each file finds the classes and constants that it needs as it loads.
// clang-format off
constexpr std::string_view kit_script = "\"use strict\";\n"
#include "embedded/kit/format.js.inc"
#include "embedded/kit/dom.js.inc"
#include "embedded/kit/theme.js.inc"
#include "embedded/kit/unpack.js.inc"
#include "embedded/kit/camera.js.inc"
#include "embedded/kit/dots.js.inc"
#include "embedded/kit/gestures.js.inc"
#include "embedded/kit/tags.js.inc"
#include "embedded/kit/plot.js.inc"
    ;
// clang-format on

}  // namespace

std::string Shell::wrap(std::string_view json, const Archive& archive) const {
  std::string page;
  page.reserve(archive.deflated_size() / 4 * 5 + 2 * json.size() + 2 * (kit_script.size() + script.size()));
  std::string_view rest = markup;
  const auto copy_up_to = [&](std::string_view slot) -> std::string& {
    const std::size_t at = rest.find(slot);
    page += rest.substr(0, at);
    rest.remove_prefix(at + slot.size());
    return page;
  };
  copy_up_to("/*title*/") += title;
  copy_up_to("/*style*/").append(kit_style) += style;
  copy_up_to("/*body*/") += body;
  copy_up_to("/*data*/");
  // With every '<' escaped, no name can close the script element or open a comment in it.
  for (const char c : json) c == '<' ? page += "\\u003c" : page += c;
  archive.append_letters(copy_up_to("/*archive*/"));
  copy_up_to("/*script*/").append(kit_script) += script;
  page += rest;
  return page;
}

}  // namespace lanewise::page
