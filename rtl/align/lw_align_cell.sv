// One query position of Smith-Waterman with affine gaps (Gotoh, 1982):
//   H = max(0, H above and before + score, E, F)
//   E after = max(H - gap_first, E - gap_next)       F below = max(H - gap_first, F - gap_next)
// The way from one H to the next has INTERLEAVE registers, so that many alignments take turns in it.
//
// With a column's H from above at cycle 0, its letter comes at INTERLEAVE - 3, its F at INTERLEAVE / 2 and
// the best H so far at INTERLEAVE. Each leaves INTERLEAVE cycles after it came.
`default_nettype none

module lw_align_cell #(
    parameter integer SCORE_BITS = 8,
    parameter integer INTERLEAVE = 4
) (
    input wire clk,

    input wire [SCORE_BITS-1:0] gap_first,
    input wire [SCORE_BITS-1:0] gap_next,
    input wire                  load,
    input wire [           4:0] load_letter,
    input wire [           7:0] load_score,

    input wire [           4:0] letter_in,
    input wire [SCORE_BITS-1:0] h_in,
    input wire [  SCORE_BITS:0] f_in,
    input wire [SCORE_BITS-1:0] best_in,

    output wire  [           4:0] letter_out,
    output logic [SCORE_BITS-1:0] h_out,
    output logic [  SCORE_BITS:0] f_out,
    output wire  [SCORE_BITS-1:0] best_out
);
  // Values with a sign have one bit more. Each half of the way has INNER registers within it.
  localparam integer SIGNED_BITS = SCORE_BITS + 1, HALF = INTERLEAVE / 2, INNER = HALF - 1;

  function automatic logic [SCORE_BITS:0] larger(input logic [SCORE_BITS:0] a, input logic [SCORE_BITS:0] b);
    larger = $signed(a) < $signed(b) ? b : a;
  endfunction

  logic [7:0] profile[32];
  logic [7:0] score;
  logic is_end;
  wire clears_h, clears_e;
  always_ff @(posedge clk) begin
    if (load) profile[load_letter] <= load_score;
    score  <= profile[letter_in];
    is_end <= &letter_in;
  end
  lw_delay #(5, INTERLEAVE) pass_letter (clk, letter_in, letter_out);
  lw_delay #(1, 1) end_to_h (clk, is_end, clears_h);
  lw_delay #(1, HALF) end_to_e (clk, clears_h, clears_e);

  logic [SCORE_BITS:0] e, matched;
  wire [SCORE_BITS:0] gapped, late_e, late_f, opened, longer_e, longer_f;
  wire [SCORE_BITS-1:0] diagonal;
  lw_delay #(SCORE_BITS, 2 * INTERLEAVE - 2) to_diagonal (clk, h_in, diagonal);
  lw_delay #(SIGNED_BITS, INNER) either_gap (clk, larger(e, f_in), gapped);
  lw_delay #(SIGNED_BITS, HALF) hold_e (clk, e, late_e);
  lw_delay #(SIGNED_BITS, HALF) hold_f (clk, f_in, late_f);
  lw_delay #(SIGNED_BITS, INNER) open_gap (clk, {1'b0, h_out} - {1'b0, gap_first}, opened);
  lw_delay #(SIGNED_BITS, INNER) extend_e (clk, late_e - {1'b0, gap_next}, longer_e);
  lw_delay #(SIGNED_BITS, INNER) extend_f (clk, late_f - {1'b0, gap_next}, longer_f);
  lw_delay #(SCORE_BITS, INTERLEAVE) pass_best (clk, best_in < h_out ? h_out : best_in, best_out);

  // Masks fit into the selecting LUTs, where a reset wire for each cell would hinder the placer.
  wire is_zero = clears_h || (gapped[SCORE_BITS] && matched[SCORE_BITS]);
  always_ff @(posedge clk) begin
    matched <= {1'b0, diagonal} + {{(SIGNED_BITS - 8) {score[7]}}, score};
    h_out <= SCORE_BITS'(larger(gapped, matched)) & {SCORE_BITS{!is_zero}};
    e <= larger(opened, longer_e) & {SIGNED_BITS{!clears_e}};
    f_out <= larger(opened, longer_f);
  end
endmodule

`default_nettype wire
