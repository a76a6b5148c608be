// The Gini units side by side, each with a keeper, and the reduction to one cut. That needs no comparator of
// its own: the rings pour into each other as a tree, and then the first folds itself in halves.
`default_nettype none

module lw_split_units #(
    parameter integer UNITS = 8,
    parameter integer CLASSES = 16,
    parameter integer COUNT_BITS = 20
) (
    input wire clk,

    // As for lw_gini_unit, with a byte in `beat` for each unit.
    input wire [  COUNT_BITS-1:0] records,
    input wire [             7:0] classes,
    input wire [             7:0] attributes,
    input wire                    start,
    input wire                    load,
    input wire [2*COUNT_BITS-1:0] word,
    input wire                    count,
    input wire [     8*UNITS-1:0] beat,
    // High from the last record on, until the result has been taken.
    input wire                    finish,

    // The rest holds while `has_result` is high, which then recurs every eight cycles.
    output logic                    has_result,
    output logic                    disagrees,
    output wire                     has_cut,
    output wire  [3*COUNT_BITS-3:0] numerator,
    output wire  [2*COUNT_BITS-3:0] denominator,
    output wire  [             7:0] attribute,
    output wire  [  COUNT_BITS-1:0] position
);
  localparam integer ROUNDS = $clog2(UNITS), UNIT_BITS = UNITS > 1 ? ROUNDS : 1;
  localparam integer CUT_BITS = 6 * COUNT_BITS - 4 + UNIT_BITS;
  // A ring passes in eight cycles, and what it pours arrives one later.
  localparam integer FIRST_POUR = 9, POUR_CYCLES = 9, FIRST_FOLD = FIRST_POUR + POUR_CYCLES * ROUNDS;
  localparam integer RESULT = FIRST_FOLD + 32;
  // The cycles at which the first ring takes its own passing cut as the newcomer: 4, then 2, then 1 of 8.
  localparam logic [127:0] FOLDS = 128'b00001000_00100010_01010101 << FIRST_FOLD;

  logic [6:0] timer;
  logic fold, folds, forget;
  wire [UNITS-1:0] each_disagrees, has_passing;
  wire [CUT_BITS-1:0] passing[UNITS];
  always_ff @(posedge clk) begin
    timer <= !finish ? 0 : timer == 7'(RESULT) ? 7'(RESULT - 7) : timer + 1'b1;
    fold <= FOLDS[timer];
    folds <= fold;
    has_result <= finish && timer == 7'(RESULT);
    disagrees <= |each_disagrees;
    forget <= start;
  end

  for (genvar u = 0; u < UNITS; u = u + 1) begin : unit
    logic is_used, is_wrong;
    wire is_cut, own_disagrees;
    wire [3*COUNT_BITS-3:0] own_numerator;
    wire [2*COUNT_BITS-3:0] own_denominator;
    wire [COUNT_BITS-1:0] own_position;
    always_ff @(posedge clk) begin
      is_used  <= attributes > 8'(u);
      is_wrong <= is_used && own_disagrees;
    end
    assign each_disagrees[u] = is_wrong;

    lw_gini_unit #(CLASSES, COUNT_BITS) gini (
        .clk, .records, .classes, .start, .load, .word, .count,
        .class_number(beat[8*u+:7]),
        .may_cut(beat[8*u+7] && is_used),
        .is_cut,
        .numerator(own_numerator),
        .denominator(own_denominator),
        .position(own_position),
        .disagrees(own_disagrees)
    );

    // What may be offered, from the unit's own cut through each round's partner.
    for (genvar r = 0; r <= ROUNDS; r = r + 1) begin : source
      wire offer;
      wire [CUT_BITS-1:0] cut;
      if (r == 0) begin : own
        wire refolds = u == 0 && folds;
        assign offer = refolds ? has_passing[u] : is_cut;
        assign cut = refolds ? passing[u] : {own_numerator, own_denominator, UNIT_BITS'(u), own_position};
      end else if (u % (1 << r) == 0 && u + (1 << (r - 1)) < UNITS) begin : partner
        localparam integer FROM = u + (1 << (r - 1)), FIRST = FIRST_POUR + POUR_CYCLES * (r - 1);
        wire pours;
        lw_delay #(1, 2) on_its_way (clk, timer >= 7'(FIRST) && timer < 7'(FIRST + POUR_CYCLES), pours);
        assign offer = pours ? has_passing[FROM] : source[r-1].offer;
        assign cut = pours ? passing[FROM] : source[r-1].cut;
      end else begin : nobody
        assign offer = source[r-1].offer;
        assign cut = source[r-1].cut;
      end
    end

    lw_best_keeper #(3 * COUNT_BITS - 2, 2 * COUNT_BITS - 2, UNIT_BITS + COUNT_BITS) keeper (
        .clk, .forget,
        .offer(source[ROUNDS].offer),
        .offered(source[ROUNDS].cut),
        .passing(passing[u]),
        .has_passing(has_passing[u])
    );
  end

  wire [UNIT_BITS-1:0] best_unit;
  assign {numerator, denominator, best_unit, position} = passing[0];
  assign attribute = 8'(best_unit);
  assign has_cut = has_passing[0];
endmodule

`default_nettype wire
