// Takes one attribute's records in their order, one a cycle, and gives the score of the cut after each,
// nine cycles later.
//
// Of n records, L are on the left and R on the right; class c has l[c] of its T[c] on the left. The Gini gain
// rises with sum(l^2) / L + sum((T - l)^2) / R. Over the denominator L R, the numerator is
//   n sum(l^2) + L balance,   where balance = sum(T^2) - 2 sum(l T).
// A record of class c adds n (2 l[c] + 1) + balance - 2 T[c] (L + 1) to that: one product, for any classes.
`default_nettype none

module lw_gini_unit #(
    parameter integer CLASSES = 16,
    parameter integer COUNT_BITS = 20
) (
    input wire clk,

    // These hold for a whole packet.
    input wire [COUNT_BITS-1:0] records,
    input wire [           7:0] classes,

    // `start` comes with sum(T^2) in `word`, and `load` with T[class_number].
    input wire                    start,
    input wire                    load,
    input wire [2*COUNT_BITS-1:0] word,
    input wire                    count,
    input wire [             6:0] class_number,
    input wire                    may_cut,

    output wire                     is_cut,
    output logic [3*COUNT_BITS-3:0] numerator,
    output logic [2*COUNT_BITS-3:0] denominator,
    output logic [  COUNT_BITS-1:0] position,
    // Once all records are through: they were not what the totals said.
    output logic                    disagrees
);
  localparam integer CLASS_BITS = $clog2(CLASSES), STEP_BITS = 2 * COUNT_BITS + 2;

  logic starts, loads;
  logic [2*COUNT_BITS-1:0] given;
  logic [COUNT_BITS-1:0] n;
  logic [6:0] c;
  // By the cycles since a record came.
  logic [7:0] counts;
  logic [8:0] cuts;
  always_ff @(posedge clk) begin
    {starts, loads, given, n, c} <= {start, load, word, records, class_number};
    counts <= starts ? 0 : {counts[6:0], count};
    cuts <= starts ? 0 : {cuts[7:0], count && may_cut};
  end
  assign is_cut = cuts[8];

  // For each class, T and n (2 l + 1).
  logic [COUNT_BITS-1:0] totals[1<<CLASS_BITS];
  logic [2*COUNT_BITS:0] growths[1<<CLASS_BITS];
  logic [COUNT_BITS-1:0] total, left;
  logic [2*COUNT_BITS:0] growth;
  wire [CLASS_BITS-1:0] place = c[CLASS_BITS-1:0];
  always_ff @(posedge clk) begin
    if (loads) totals[place] <= given[COUNT_BITS-1:0];
    if (loads || counts[0])
      growths[place] <= loads ? (2 * COUNT_BITS + 1)'(n) : growths[place] + (2 * COUNT_BITS + 1)'({n, 1'b0});
    total  <= totals[place];
    growth <= growths[place];
    left   <= starts ? 0 : left + COUNT_BITS'(counts[0]);
  end

  logic [STEP_BITS-1:0] balance, rise, step;
  wire [STEP_BITS-1:0] late_rise;
  wire [2*COUNT_BITS-1:0] fall;
  lw_wide_product #(COUNT_BITS, COUNT_BITS) total_times_left (clk, total, left, fall);
  lw_delay #(STEP_BITS, 4) beside_the_product (clk, rise, late_rise);
  always_ff @(posedge clk) begin
    if (starts) balance <= STEP_BITS'(given);
    else if (counts[1]) balance <= balance - STEP_BITS'({total, 1'b0});
    rise <= STEP_BITS'(growth) + balance;
    step <= late_rise - STEP_BITS'({fall, 1'b0});
  end

  // What the next record adds to L R.
  logic [COUNT_BITS:0] slope;
  logic met_unknown_class;
  always_ff @(posedge clk) begin
    if (starts) begin
      {numerator, denominator, position} <= 0;
      slope <= {1'b0, n} - 1'b1;
    end else if (counts[7]) begin
      numerator <= numerator + {{(COUNT_BITS - 4) {step[STEP_BITS-1]}}, step};
      denominator <= denominator + {{(COUNT_BITS - 3) {slope[COUNT_BITS]}}, slope};
      position <= position + 1'b1;
      slope <= slope - 2;
    end
    met_unknown_class <= !starts && (met_unknown_class || (counts[0] && {1'b0, c} >= classes));
    // With R = 0 the numerator is n sum((T - l)^2).
    disagrees <= met_unknown_class || numerator != 0;
  end
endmodule

`default_nettype wire
