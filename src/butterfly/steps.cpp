#include "butterfly/steps.hpp"

namespace lanewise::butterfly {
namespace {

/// The factor is blocks x slots x inputs x outputs.
Contraction block_product(std::size_t blocks, std::size_t slots, std::size_t inputs, std::size_t outputs) {
  return {blocks,
          slots,
          1,
          outputs,
          inputs,
          {inputs, 0, 0, 1, true},
          {slots * inputs * outputs, inputs * outputs, outputs, 1},
          {outputs, 0, 0, 1}};
}

}  // namespace

Steps::Steps(const LayerShape& shape) : widths{shape.inputs, shape.rank, shape.outputs} {
  if (shape.kind == LayerKind::dense) {
    all = {{at_input, at_output, 0, block_product(1, 1, shape.inputs, shape.outputs)}};
  } else if (shape.kind == LayerKind::monarch) {
    const std::size_t size = shape.block, blocks = ceil_div(shape.inputs, size),
                      groups = ceil_div(shape.outputs, size);
    widths = {blocks * size, blocks * size, groups * size};
    // The second factor's block c joins value c of all the first one's blocks.
    const Strides across{1, 0, 0, size};
    all = {
        {at_input, at_hidden, 0, block_product(blocks, 1, size, size)},
        {at_hidden, at_output, 1, {size, 1, 1, groups, blocks, across, {1, 0, size, blocks * size}, across}}};
  } else {
    all = {{at_input, at_hidden, 1, block_product(1, 1, shape.inputs, shape.rank)},
           {at_hidden, at_output, 2, block_product(1, 1, shape.rank, shape.outputs)}};
  }
  if (shape.kind == LayerKind::pixelfly) {
    const PixelBlocks blocks(shape);
    widths = {blocks.count * blocks.inputs, shape.rank, blocks.count * blocks.outputs};
    // In the middle, it comes first to the output and, backward, to the input: so it fills their padding.
    all.back().product.adds = true;
    all.insert(all.begin() + 1, {at_input, at_output, 0,
                                 block_product(blocks.count, blocks.slots, blocks.inputs, blocks.outputs)});
  }
}

bool Steps::shares_source(std::size_t step) const {
  return step + 1 < all.size() && all[step + 1].from == all[step].from;
}

Contraction Step::forward(std::size_t rows, const PerStation& pitches) const {
  Contraction made = product;
  made.rows = rows, made.left.row = pitches[from], made.result.row = pitches[to];
  return made;
}

Contraction Step::backward(std::size_t rows, const PerStation& pitches, bool adds) const {
  const Contraction ahead = forward(rows, pitches);
  Contraction made{
      ahead.blocks, ahead.slots, rows, ahead.terms, ahead.columns, ahead.result, ahead.right.transposed(),
      ahead.left,   adds};
  made.left.flips = made.right.flips = true, made.result.flips = false;
  return made;
}

Contraction Step::factor_gradient(std::size_t rows, const PerStation& pitches, bool adds) const {
  const Contraction ahead = forward(rows, pitches);
  return {ahead.blocks, ahead.slots, ahead.terms, ahead.columns, rows, ahead.left.transposed(),
          ahead.result, ahead.right, adds};
}

}  // namespace lanewise::butterfly
