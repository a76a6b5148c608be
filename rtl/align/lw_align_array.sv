// A chain of cells with its subjects' letters in two banks, and the edge: the last cell's H and F for every
// letter, from which the next pass goes on. Under a subject's end mark, the edge has its best score instead.
//
// Arrays lie far from the controller, so each registers its inputs, and stays a module of its own to keep
// those copies. `store` must follow `feed` by INTERLEAVE x (CELLS + 1) + 6 cycles; `peeked` takes 4.
`default_nettype none

(* keep_hierarchy *)
module lw_align_array #(
    parameter integer CELLS = 24,
    parameter integer SCORE_BITS = 8,
    parameter integer INTERLEAVE = 4,
    parameter integer ADDRESS_BITS = 13
) (
    input wire clk,

    // These hold for a whole pass.
    input wire [SCORE_BITS-1:0] gap_first,
    input wire [SCORE_BITS-1:0] gap_next,
    input wire                  bank,
    input wire                  is_first_pass,
    input wire                  feed,
    input wire                  store,

    // `address` is {bank, place} for a letter, a letter for scores, and a place for `peek`.
    input wire [ ADDRESS_BITS:0] address,
    input wire                   load_letter,
    input wire [            4:0] letter,
    input wire [(CELLS+7)/8-1:0] load_scores,
    input wire [           63:0] scores,
    input wire                   peek,

    output logic [SCORE_BITS-1:0] peeked
);
  localparam integer HALF = INTERLEAVE / 2;
  localparam logic [4:0] END_MARK = 31;

  logic [SCORE_BITS-1:0] own_gap_first, own_gap_next;
  logic own_bank, starts_afresh, feeds, stores, loads_letter, peeks;
  logic [ADDRESS_BITS:0] own_address;
  logic [4:0] own_letter;
  logic [(CELLS+7)/8-1:0] loads_scores;
  logic [63:0] own_scores;
  always_ff @(posedge clk) begin
    {own_gap_first, own_gap_next, own_bank, starts_afresh} <= {gap_first, gap_next, bank, is_first_pass};
    {feeds, stores, loads_letter, loads_scores, peeks} <= {feed, store, load_letter, load_scores, peek};
    {own_address, own_letter, own_scores} <= {address, letter, scores};
  end

  // No place is read while it is written, except to no purpose.
  (* no_rw_check *) logic [4:0] letters[2<<ADDRESS_BITS];
  (* no_rw_check *) logic [2*SCORE_BITS-1:0] edges[1<<ADDRESS_BITS];
  logic [ADDRESS_BITS-1:0] read_place, write_place;
  logic [4:0] read_letter, fed_letter, first_letter;
  logic [2*SCORE_BITS-1:0] read_edge, new_edge;
  logic [SCORE_BITS-1:0] fed_f, first_h, first_f, first_best;
  wire is_fed;
  lw_delay #(1, 2) beside_the_memories (clk, feeds, is_fed);
  wire feeds_end = !is_fed || fed_letter == END_MARK;
  always_ff @(posedge clk) begin
    if (loads_letter) letters[own_address] <= own_letter;
    if (stores) edges[write_place] <= new_edge;
    read_place <= peeks ? own_address[ADDRESS_BITS-1:0] : feeds ? read_place + 1'b1 : 0;
    write_place <= stores ? write_place + 1'b1 : 0;
    read_letter <= letters[{own_bank, read_place}];
    read_edge <= edges[read_place];
    {fed_letter, fed_f, peeked} <= {read_letter, read_edge};
    first_letter <= is_fed ? fed_letter : END_MARK;
    first_h <= starts_afresh || feeds_end ? 0 : peeked;
    first_f <= starts_afresh ? 0 : fed_f;
    first_best <= starts_afresh || !feeds_end ? 0 : peeked;
  end

  for (genvar i = 0; i <= CELLS; i = i + 1) begin : row
    wire [4:0] passed_letter;
    wire [SCORE_BITS-1:0] h, best;
    wire [SCORE_BITS:0] f;
    if (i == 0) begin : from_edge
      lw_delay #(5, INTERLEAVE - 2) time_letter (clk, first_letter, passed_letter);
      lw_delay #(SCORE_BITS, 1) time_h (clk, first_h, h);
      lw_delay #(SCORE_BITS + 1, 1 + HALF) time_f (clk, {1'b0, first_f}, f);
      lw_delay #(SCORE_BITS, 1 + INTERLEAVE) time_best (clk, first_best, best);
    end else begin : from_cell
      lw_align_cell #(SCORE_BITS, INTERLEAVE) position (
          .clk,
          .gap_first(own_gap_first),
          .gap_next(own_gap_next),
          .load(loads_scores[(i-1)/8]),
          .load_letter(own_address[4:0]),
          .load_score(own_scores[8*((i-1)%8)+:8]),
          .letter_in(row[i-1].passed_letter),
          .h_in(row[i-1].h),
          .f_in(row[i-1].f),
          .best_in(row[i-1].best),
          .letter_out(passed_letter),
          .h_out(h),
          .f_out(f),
          .best_out(best)
      );
    end
  end

  wire is_end;
  wire [SCORE_BITS-1:0] last_h, best_before;
  wire [SCORE_BITS:0] last_f;
  logic [SCORE_BITS-1:0] best_so_far;
  lw_delay #(1, 4) time_end (clk, row[CELLS].passed_letter == END_MARK, is_end);
  lw_delay #(SCORE_BITS, INTERLEAVE + 1) time_last_h (clk, row[CELLS].h, last_h);
  lw_delay #(SCORE_BITS + 1, HALF + 1) time_last_f (clk, row[CELLS].f, last_f);
  lw_delay #(SCORE_BITS, INTERLEAVE - 1) next_turn (clk, is_end ? SCORE_BITS'(0) : best_so_far, best_before);
  always_ff @(posedge clk) begin
    best_so_far <= best_before < row[CELLS].best ? row[CELLS].best : best_before;
    // An F below 0 can never count.
    new_edge <= {last_f[SCORE_BITS] ? SCORE_BITS'(0) : last_f[SCORE_BITS-1:0], is_end ? best_so_far : last_h};
  end

  wire unused_beyond_the_cells = |own_scores;
endmodule

`default_nettype wire
