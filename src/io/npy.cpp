// The header of a .npy file, versions 1 to 3: a Python dict with descr, fortran_order and shape.
#include <fmt/core.h>

#include <charconv>

#include "io/arrays.hpp"

namespace lanewise {
namespace {

/// The text after `'key':`, or nothing.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = header.find_first_not_of(": ", colon);
  return start == std::string_view::npos ? std::string_view() : header.substr(start);
}

}  // namespace

ArrayLayout parse_npy_header(const Source& source) {
  const auto fault = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", source.name, cause));
  };
  constexpr std::string_view damaged = "the .npy header is cut off or damaged; save the array again";
  const std::string_view bytes = source.bytes;
  if (bytes.size() < 12) throw fault(damaged);
  const int version = static_cast<unsigned char>(bytes[6]);
  if (version < 1 || version > 3)
    throw fault(fmt::format(".npy version {} is unknown; 1 to 3 are read", version));
  const std::size_t header_start = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = header_start; i-- > 8;) length = length << 8 | static_cast<unsigned char>(bytes[i]);
  if (length > bytes.size() - header_start) throw fault(damaged);
  const std::string_view header = bytes.substr(header_start, length);

  ArrayLayout layout;
  layout.data_offset = header_start + length;
  const std::string_view type = value_of(header, "descr"), order = value_of(header, "fortran_order");
  std::string_view shape = value_of(header, "shape");
  if (type.size() < 5 || order.empty() || !shape.starts_with('(') ||
      shape.find(')') == std::string_view::npos) {
    throw fault(damaged);
  }
  layout.big_endian = type[1] == '>';
  layout.kind = type[2];
  std::from_chars(type.data() + 3, type.data() + type.size(), layout.item_size);
  const std::size_t size = layout.item_size;
  const bool whole =
      (layout.kind == 'i' || layout.kind == 'u') && (size == 1 || size == 2 || size == 4 || size == 8);
  const bool real =
      layout.kind == 'f' && (size == 2 || size == 4 || size == 8 || size == sizeof(long double));
  if (type[0] == '[' || !(whole || real || (layout.kind == 'b' && size == 1))) {
    throw fault("the array holds records, text, objects or complex numbers; save it with .astype(float)");
  }
  layout.column_major = order.starts_with("True");
  for (shape = shape.substr(1, shape.find(')') - 1);
       shape.find_first_not_of(", L") != std::string_view::npos;) {
    shape.remove_prefix(shape.find_first_not_of(", L"));
    const auto [end, error] =
        std::from_chars(shape.data(), shape.data() + shape.size(), layout.shape.emplace_back());
    if (error != std::errc()) throw fault(damaged);
    shape.remove_prefix(end - shape.data());
  }
  return layout;
}

}  // namespace lanewise
