#include <fstream>
#include <iostream>
#include <lanewise/kmeans.hpp>
#include <lanewise/map.hpp>
#include <lanewise/tsne.hpp>

int main(int argc, char** argv) try {
  // Your own numbers are used in place: here six rows of two columns.
  const float values[] = {0, 0, 0, 1, 1, 0, 1, 1, 8, 8, 9, 8};
  const lanewise::MatrixView data{values, 6, 2};

  std::cout << "clusters:";
  for (const int cluster : lanewise::kmeans(data, {.k = 2}).labels) std::cout << ' ' << cluster;
  const std::vector<float> places = lanewise::tsne(data).positions;
  std::cout << "\nplaces: " << places.size() / 2 << '\n';

  // A finished map takes new rows.
  const float more[] = {8, 9};
  const lanewise::TsneMap finished(data, {places.data(), 6, 2});
  std::cout << "new places: " << finished.transform({more, 1, 2}).positions.size() / 2 << '\n';

  // A file becomes a map, its rules and a page.
  const lanewise::Table table = lanewise::read_table(argc > 1 ? argv[1] : "examples/garden.csv");
  const lanewise::MapResult result = lanewise::map(table);
  for (const lanewise::Rule& rule : result.rules) std::cout << rule.cluster << ": " << rule.text << '\n';
  std::ofstream("map.html") << lanewise::map_page(table, result);
} catch (const lanewise::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
