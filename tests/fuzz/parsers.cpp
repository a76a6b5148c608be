#include "fuzz/parsers.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "butterfly/file.hpp"
#include "compare/explain.hpp"
#include "graph/formats.hpp"
#include "graph/read.hpp"
#include "io/arrays.hpp"
#include "io/checkpoint.hpp"
#include "io/delimited.hpp"
#include "io/encoding.hpp"
#include "io/fasta.hpp"
#include "io/formats.hpp"
#include "io/score_files.hpp"
#include "io/summary.hpp"
#include "io/transpose.hpp"
#include "lanewise/kmeans.hpp"
#include "lanewise/tree.hpp"
#include "lanewise/tsne.hpp"
#include "nets/session.hpp"
#include "sim/bodies.hpp"
#include "sim/driver.hpp"

namespace lanewise::test {
namespace {

const Context one_thread{.device = "cpu", .threads = 1};

struct Input {
  Source text() const { return as_utf8(source, "UTF-8", executor); }

  std::string_view bytes;
  Source source{"input", bytes, {}};
  Executor executor{one_thread};
};

struct ScratchFile {
  explicit ScratchFile(std::string_view bytes = "") {
    if (!bytes.empty()) std::ofstream(path, std::ios::binary) << bytes;
  }
  ~ScratchFile() { std::remove(path.c_str()); }

  std::string path = std::filesystem::temp_directory_path() / fmt::format("lanewise-fuzz-{}", getpid());
};

void read_every_cell(const Table& table, Executor& executor) {
  // A short sparse file may state a huge shape.
  if (table.rows * table.columns.size() > 20'000) return;
  summarize(table, executor);
  for (const Column& column : table.columns) {
    for (std::size_t row = 0; row < table.rows; ++row) cell_text(column, row);
  }
  try {
    transposed(table, "name", executor);
  } catch (const InputError&) {
    // A good table may have text, which cannot be turned.
  }
}

/// The length chooses the options, so that every input is also an ordinary file.
void fuzz_delimited(std::string_view bytes) {
  Input in{bytes};
  const std::size_t choice = bytes.size() % 16;
  ReadOptions options;
  if (choice < 2) options.header = choice == 0;
  if (choice == 2) options.decimal = ',';
  if (choice == 3) options.delimiter = ' ';
  if (choice == 4) options.skip = 1;
  read_every_cell(read_delimited(in.text(), options, in.executor, choice % 2 == 0 ? 64 : 1 << 20),
                  in.executor);
}

void fuzz_npy(std::string_view bytes) {
  Input in{bytes};
  if (is_npy(bytes))
    read_every_cell(array_table(in.source, parse_npy_header(in.source), in.executor), in.executor);
}

void fuzz_idx(std::string_view bytes) {
  Input in{bytes};
  if (is_idx(bytes))
    read_every_cell(array_table(in.source, parse_idx_header(in.source), in.executor), in.executor);
}

void fuzz_matrix_market(std::string_view bytes) {
  Input in{bytes};
  if (!is_matrix_market(bytes)) return;
  const MarketCells listed = read_market_cells(in.text(), in.executor);
  if (listed.rows + listed.columns < 1000)
    read_every_cell(read_matrix_market(in.text(), in.executor), in.executor);
}

void fuzz_libsvm(std::string_view bytes) {
  Input in{bytes};
  if (is_libsvm(bytes)) read_every_cell(read_libsvm(in.text(), in.executor), in.executor);
}

void fuzz_word_vectors(std::string_view bytes) {
  Input in{bytes};
  if (is_binary_word_vectors(bytes))
    read_every_cell(read_binary_word_vectors(in.source, in.executor), in.executor);
  else if (is_word_vectors(bytes))
    read_every_cell(read_word_vectors(in.text(), in.executor), in.executor);
}

void fuzz_fasta(std::string_view bytes) {
  Input in{bytes};
  if (bytes.size() % 4 == 3)
    parse_pasted_sequence("pasted", bytes);
  else
    parse_fasta(in.text(), in.executor);
}

void fuzz_scores(std::string_view bytes) {
  Input in{bytes};
  if (!parse_position_scores(in.text(), in.executor)) parse_score_matrix(in.text());
}

void fuzz_metis(std::string_view bytes) {
  const Input in{bytes};
  graph::read_metis(in.text(), bytes.size() % 2 == 0, in.executor);
}

void fuzz_edge_list(std::string_view bytes) {
  Input in{bytes};
  graph::read_graph(ScratchFile(bytes).path, {}, {}, in.executor);
}

void fuzz_layer(std::string_view bytes) {
  const Butterfly layer = butterfly::read_layer(Input{bytes}.source);
  const std::vector<float> row(layer.shape.inputs, 1);
  std::vector<float> outputs(layer.shape.outputs);
  apply_butterfly(layer, {row.data(), 1, row.size()}, outputs, one_thread);
}

void fuzz_tree(std::string_view bytes) {
  const Tree tree = parse_tree(bytes);
  tree_text(tree), tree_svg(tree), pruning_path(tree), tree.importances();
  if (tree_json(parse_tree(tree_json(tree))) != tree_json(tree)) throw std::logic_error("the model changed");
  const double one = 1;
  Table row;
  row.rows = 1;
  for (const TreeColumn& wanted : tree.columns) {
    Column& column = row.columns.emplace_back();
    column.name = wanted.name, column.levels = wanted.levels;
    if (wanted.levels.empty())
      column.numbers = {&one, 1, 1};
    else
      column.type = ColumnType::category, column.codes = {0};
  }
  find_leaves(tree, row, one_thread);
}

void fuzz_results(std::string_view bytes) {
  const compare::Results results = compare::read_results(Input{bytes}.text());
  compare::report_page(results, compare::slowdowns(results, results, true));
}

void fuzz_net(std::string_view bytes) {
  // Machine code takes over after a few interactions.
  nets::Session session({.max_memory = 1 << 20, .max_interactions = 2000}, one_thread, "UTF-8",
                        {.stretch = 16});
  session.run(
      session.reader().read_text("input", std::string(Input{bytes}.text().bytes), nets::Lexer::Mode::file));
}

/// Large runs are allowed, but would leave no time for other inputs.
void shrink_scene(sim::Value& value, std::string_view key = "") {
  const std::map<std::string_view, double> most{
      {"steps", 3}, {"count", 40}, {"cells", 4}, {"size", 16}, {"rate", 200}};
  if (const auto found = most.find(key); found != most.end())
    value.number = std::min(value.number, found->second);
  for (sim::Value& item : value.items) shrink_scene(item, item.key.empty() ? key : item.key);
}

void fuzz_scene(std::string_view bytes) {
  sim::Scene scene(Input{bytes}.text(), "", {}, 0);
  shrink_scene(scene.root);
  sim::run_scene(scene, {}, one_thread);
}

void fuzz_xyz(std::string_view bytes) {
  Input in{bytes};
  const sim::Bodies bodies = sim::read_xyz(in.text(), in.executor);
  for (std::size_t row = 0; row < bodies.size(); ++row) bodies.velocity(row), bodies.place(row);
}

void run_with_checkpoint(std::size_t job, const std::string& path) {
  constexpr std::array scenes{
      "model='ising'\nsteps=4\nevery=2\nsize=8\ntemperature=2",
      "model='gravity'\nsteps=4\nevery=2\ndt=0.01\nsoftening=0.1\nstart={generator='plummer',count=9}",
      "model='md'\nsteps=4\nevery=2\ndt=0.004\nstart={generator='fcc',cells=4,density=0.8,temperature=1}",
      "model='particles'\nsteps=4\nevery=2\ndt=0.01\n[[emitter]]\nrate=300\nlifetime=0.1\nspread=1"};
  std::array<float, 60> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 61);
  const MatrixView rows{values.data(), 20, 3};
  if (job == 0) {
    tsne(rows, {.iterations = 4, .checkpoint = path, .checkpoint_seconds = 0}, one_thread);
  } else if (job == 1) {
    kmeans(rows, {.k = 4, .starts = 2, .checkpoint = path, .checkpoint_seconds = 0}, one_thread);
  } else {
    sim::run_scene({{"scene", scenes[job - 2], {}}, "", {}, 0}, {.checkpoint = path}, one_thread);
  }
}

/// Random bytes would never pass the checksum. So three bytes choose a real checkpoint, a tensor and a place
/// in that, the rest is written there, and the checksum is made anew. `layer` covers the header.
void fuzz_checkpoint(std::string_view bytes) {
  static std::array<std::string, 6> originals;
  if (bytes.size() < 3) return;
  const auto chosen = [&](std::size_t at, std::size_t count) {
    return static_cast<unsigned char>(bytes[at]) % count;
  };
  const ScratchFile file;
  const std::size_t job = chosen(0, originals.size());
  if (originals[job].empty()) {
    run_with_checkpoint(job, file.path);
    originals[job] = open_source(file.path, Executor()).bytes;
  }
  Safetensors stored = parse_safetensors(originals[job]);
  std::string_view& tensor =
      std::next(stored.tensors.begin(), chosen(1, stored.tensors.size()))->second.bytes;
  std::string changed(tensor);
  const std::size_t place = chosen(2, changed.size() + 1);
  // Beyond 200, the tensor ends with what is written.
  changed.replace(place, chosen(2, 256) > 200 ? std::string::npos : bytes.size() - 3, bytes.substr(3));
  tensor = changed;
  stored.metadata.erase("crc32");
  Checkpoint(file.path, {"unused", "", "", ""}, stored.metadata, 0).save(stored.tensors);
  run_with_checkpoint(job, file.path);
}

}  // namespace

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> all{{"checkpoint", fuzz_checkpoint},
                                                 {"delimited", fuzz_delimited},
                                                 {"edge_list", fuzz_edge_list},
                                                 {"fasta", fuzz_fasta},
                                                 {"idx", fuzz_idx},
                                                 {"layer", fuzz_layer},
                                                 {"libsvm", fuzz_libsvm},
                                                 {"matrix_market", fuzz_matrix_market},
                                                 {"metis", fuzz_metis},
                                                 {"net", fuzz_net},
                                                 {"npy", fuzz_npy},
                                                 {"results", fuzz_results},
                                                 {"scene", fuzz_scene},
                                                 {"scores", fuzz_scores},
                                                 {"tree", fuzz_tree},
                                                 {"word_vectors", fuzz_word_vectors},
                                                 {"xyz", fuzz_xyz}};
  return all;
}

}  // namespace lanewise::test
