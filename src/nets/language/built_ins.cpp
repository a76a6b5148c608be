#include "nets/language/built_ins.hpp"

#include <fmt/core.h>

namespace lanewise::nets {

std::string built_in_rules_of(std::string_view name, std::size_t arity) {
  if (arity != 2) return "";
  constexpr std::pair<std::string_view, char> arithmetic[] = {
      {"Add", '+'}, {"Sub", '-'}, {"Mul", '*'}, {"Div", '/'}, {"Mod", '%'}};
  for (const auto& [agent, symbol] : arithmetic) {
    if (name == agent)
      return fmt::format("{0}(r,a) >< (int b) => _{0}(r,b)~a; _{0}(r,int b) >< (int a) => r~a{1}b;", name,
                         symbol);
  }
  if (name == "Append") return "Append(r,ys) >< [] => r~ys; Append(r,ys) >< x:xs => r~x:t, Append(t,ys)~xs;";
  if (name == "Zip") {
    return "Zip(r,xs) >< [] => r~[], Eraser~xs; Zip(r,xs) >< y:ys => _Zip(r,y,ys)~xs;"
           "_Zip(r,y,ys) >< [] => r~[], Eraser~y, Eraser~ys; _Zip(r,y,ys) >< x:xs => r~(x,y):t, "
           "Zip(t,xs)~ys;";
  }
  if (name == "Map") {
    return "Map(r,f) >< [] => r~[], Eraser~f;"
           "Map(r,f) >< x:xs => r~y:ys, Dup(g,h)~f, g~(y,x), Map(ys,h)~xs;";
  }
  return "";
}

std::string function_rules(std::string_view name, std::size_t arity) {
  if (arity == 1) return fmt::format("%{0} >< (r,x) => {0}(r)~x;", name);
  std::string ports = "p0";
  for (std::size_t i = 1; i < arity; ++i) ports += fmt::format(",p{}", i);
  // Joining the tuple to another would hand its integers over on wires.
  return fmt::format("%{0} >< (p,x) => _Call.{0}(x)~p; _Call.{0}(x) >< ({1}) => {0}({1})~x;", name, ports);
}

}  // namespace lanewise::nets
