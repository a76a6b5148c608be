// Each parser, with enough of what uses its result to show that result sound. Any bytes may come in, and
// only an InputError may come out.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lanewise::test {

using Parser = void (*)(std::string_view bytes);
const std::map<std::string, Parser>& parsers();

}  // namespace lanewise::test
