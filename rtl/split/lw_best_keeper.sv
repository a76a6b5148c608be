// Keeps the best of the cuts that it is offered, one a cycle. Comparing two fractions by their cross products
// takes eight cycles, so eight cuts go round in a ring, and a newcomer meets whichever is passing. It stays
// until the next one comes, which does no harm. The best of all is among the eight.
//
// A cut is {numerator, denominator, order}. Of equal fractions, the lower order wins.
`default_nettype none

module lw_best_keeper #(
    parameter integer NUMERATOR_BITS = 58,
    parameter integer DENOMINATOR_BITS = 38,
    parameter integer ORDER_BITS = 23,
    localparam integer CUT_BITS = NUMERATOR_BITS + DENOMINATOR_BITS + ORDER_BITS
) (
    input wire clk,
    input wire forget,

    input wire                offer,
    input wire [CUT_BITS-1:0] offered,

    output logic [CUT_BITS-1:0] passing,
    output wire                 has_passing
);
  localparam integer PRODUCT_BITS = NUMERATOR_BITS + DENOMINATOR_BITS;

  logic [CUT_BITS-1:0] newcomer;
  // By the cycles since the two met.
  logic [6:0] has_new;
  logic [7:0] has_old;
  assign has_passing = has_old[0];

  wire [NUMERATOR_BITS-1:0] new_numerator, old_numerator;
  wire [DENOMINATOR_BITS-1:0] new_denominator, old_denominator;
  wire [ORDER_BITS-1:0] new_order, old_order;
  assign {new_numerator, new_denominator, new_order} = newcomer;
  assign {old_numerator, old_denominator, old_order} = passing;

  wire [PRODUCT_BITS-1:0] new_product, old_product;
  wire [CUT_BITS-1:0] late_new, late_old;
  wire late_is_earlier;
  lw_wide_product #(NUMERATOR_BITS, DENOMINATOR_BITS) for_new (
      clk, new_numerator, old_denominator, new_product);
  lw_wide_product #(NUMERATOR_BITS, DENOMINATOR_BITS) for_old (
      clk, old_numerator, new_denominator, old_product);
  lw_delay #(1, 5) tie (clk, new_order < old_order, late_is_earlier);
  lw_delay #(CUT_BITS, 7) carry_new (clk, newcomer, late_new);
  lw_delay #(CUT_BITS, 7) carry_old (clk, passing, late_old);

  // The comparison has two cycles, and is cut in half to use both.
  localparam integer LOW = PRODUCT_BITS / 2;
  logic high_is_above, high_is_equal, low_is_above, new_wins;
  always_ff @(posedge clk) begin
    if (offer) newcomer <= offered;
    high_is_above <= new_product[PRODUCT_BITS-1:LOW] > old_product[PRODUCT_BITS-1:LOW];
    high_is_equal <= new_product[PRODUCT_BITS-1:LOW] == old_product[PRODUCT_BITS-1:LOW];
    low_is_above <= {new_product[LOW-1:0], late_is_earlier} > {old_product[LOW-1:0], 1'b0};
    new_wins <= has_new[6] && (!has_old[6] || high_is_above || (high_is_equal && low_is_above));
    passing <= new_wins ? late_new : late_old;
    has_new <= forget ? 0 : {has_new[5:0], has_new[0] || offer};
    has_old <= forget ? 0 : {has_old[6] || has_new[6], has_old[5:0], has_old[7]};
  end
endmodule

`default_nettype wire
