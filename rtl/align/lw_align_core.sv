// Scores one query against ARRAYS x INTERLEAVE streams of subjects, CELLS query positions a pass. A pass runs
// from the core's own memories and never stalls; meanwhile the next subjects load into the other bank.
// docs/fpga.md gives the packets.
`default_nettype none

module lw_align_core #(
    parameter integer ARRAYS = 10,  // 1 to 12
    parameter integer CELLS = 24,  // 1 to 255, in each array
    parameter integer SCORE_BITS = 8,  // 8 to 15
    parameter integer INTERLEAVE = 4,  // 2 or 4
    parameter integer ADDRESS_BITS = 13  // 5 to 16: a bank has 2^ADDRESS_BITS places
) (
    input wire aclk,
    input wire aresetn,

    input  wire [63:0] s_axis_tdata,
    input  wire        s_axis_tlast,
    input  wire        s_axis_tvalid,
    output wire        s_axis_tready,

    output wire [63:0] m_axis_tdata,
    output wire        m_axis_tlast,
    output wire        m_axis_tvalid,
    input  wire        m_axis_tready
);
  if (ARRAYS < 1 || ARRAYS > 12 || CELLS < 1 || CELLS > 255 || SCORE_BITS < 8 || SCORE_BITS > 15 ||
      (INTERLEAVE != 2 && INTERLEAVE != 4) || ADDRESS_BITS < 5 || ADDRESS_BITS > 16) begin : check
    $error("a parameter of lw_align_core is outside the range that its declaration gives");
  end

  localparam integer GROUPS = (CELLS + 7) / 8, REPLY_BEATS = ARRAYS / 4 + 1;
  localparam integer BODY_BITS = 64 * REPLY_BEATS - 16;
  localparam logic [7:0] LETTERS_REQUEST = 3, PASS_REQUEST = 4, SCORES_REQUEST = 5;
  localparam integer IDLE = 0, DECODE = 1, AWAIT = 2, LETTERS = 3, PROFILE = 4;
  localparam integer PEEK = 5, DISCARD = 6, REPLY = 7;
  // One bit for each.
  logic [7:0] state;

  wire clk = aclk, reset = !aresetn;
  wire [63:0] data;
  wire last, valid;
  wire ready = state[IDLE] || state[LETTERS] || state[PROFILE] || state[DISCARD];
  lw_stream_input #(64) requests (.*);

  logic [63:0] header;
  wire [7:0] request = header[7:0];
  wire asked_bank = header[8], asked_first_pass = header[9];
  wire [15:0] asked_gap_first = header[31:16], asked_gap_next = header[47:32], asked_place = header[63:48];
  // Up to 2^SCORE_BITS, no E or F falls out of its range.
  wire [SCORE_BITS:0] both_gaps = asked_gap_first[SCORE_BITS:0] + asked_gap_next[SCORE_BITS:0];

  logic [7:0] status;
  // `has_ended`: of the beat that was taken last.
  logic has_ended, is_describe, is_letters, is_pass, is_scores, place_fits, gaps_fit, begin_pass;
  logic bank, is_first_pass;
  logic [SCORE_BITS-1:0] gap_first, gap_next;
  logic [ADDRESS_BITS:0] place;
  logic [GROUPS-1:0] group;
  logic [7:0] peeking;
  // A reply takes two cycles to put together.
  logic [1:0] replying;
  wire send = state[REPLY] && replying[1];
  wire feed, store, is_running;

  task automatic go(input integer next);
    state <= 8'd1 << next;
  endtask

  task automatic refuse(input logic [7:0] cause, input logic is_over);
    status <= cause;
    go(is_over ? REPLY : DISCARD);
  endtask

  always_ff @(posedge clk) begin
    begin_pass <= 1'b0;
    peeking <= peeking << 1;
    replying <= {replying[0], state[REPLY]};
    if (state[IDLE]) begin
      {has_ended, header} <= {last, data};
      status <= lw_packets::DONE;
      if (valid) go(DECODE);
    end
    if (state[DECODE]) begin
      is_describe <= request == lw_packets::DESCRIBE;
      is_letters <= request == LETTERS_REQUEST;
      is_pass <= request == PASS_REQUEST;
      is_scores <= request == SCORES_REQUEST;
      place_fits <= asked_place >> ADDRESS_BITS == 0;
      gaps_fit <= (asked_gap_first | asked_gap_next) >> SCORE_BITS == 0 &&
          !(both_gaps[SCORE_BITS] && |both_gaps[SCORE_BITS-1:0]);
      go(AWAIT);
    end
    if (state[AWAIT]) begin
      place <= is_pass ? 0 : {1'b0, asked_place[ADDRESS_BITS-1:0]};
      group <= 1;
      if (!(is_describe || is_letters || is_pass || is_scores))
        refuse(lw_packets::UNKNOWN_REQUEST, has_ended);
      else if (has_ended != (is_describe || is_scores)) refuse(lw_packets::WRONG_LENGTH, has_ended);
      else if (!place_fits || (is_pass && !gaps_fit)) refuse(lw_packets::BEYOND_LIMITS, has_ended);
      else if (is_describe) go(REPLY);
      else if (is_letters && !(is_running && asked_bank == bank)) go(LETTERS);
      else if (is_pass && !is_running) go(PROFILE);
      else if (is_scores && !is_running && !m_axis_tvalid) begin
        peeking <= 1;
        go(PEEK);
      end
    end
    if (state[LETTERS] && valid) begin
      place <= place + 1'b1;
      if (place[ADDRESS_BITS]) refuse(lw_packets::BEYOND_LIMITS, last);
      else if (last) go(IDLE);
    end
    if (state[PROFILE]) begin
      {bank, is_first_pass} <= {asked_bank, asked_first_pass};
      {gap_first, gap_next} <= {asked_gap_first[SCORE_BITS-1:0], asked_gap_next[SCORE_BITS-1:0]};
      if (valid) begin
        group <= group << 1 | GROUPS'(group[GROUPS-1]);
        if (group[GROUPS-1]) place <= place + 1'b1;
        if (&place[4:0] || (last && !group[GROUPS-1])) refuse(lw_packets::WRONG_LENGTH, last);
        else if (last) begin
          begin_pass <= 1'b1;
          go(IDLE);
        end
      end
    end
    if (state[PEEK] && peeking[7]) go(REPLY);
    if (state[DISCARD] && valid && last) go(REPLY);
    if (send && !m_axis_tvalid) go(IDLE);
    if (reset) begin
      {begin_pass, peeking} <= 0;
      go(IDLE);
    end
  end

  lw_pass_timer #(ADDRESS_BITS, INTERLEAVE * (CELLS + 1) + 6) timer (
      .last_place(asked_place[ADDRESS_BITS-1:0]), .*);

  logic [ADDRESS_BITS:0] address;
  logic [63:0] word;
  logic [15:0] ceiling;
  logic load_letter, peek;
  logic [GROUPS-1:0] load_scores;
  always_ff @(posedge clk) begin
    address <= {asked_bank, place[ADDRESS_BITS-1:0]};
    word <= data;
    ceiling <= header[31:16];
    load_letter <= state[LETTERS] && valid && !place[ADDRESS_BITS];
    load_scores <= state[PROFILE] && valid ? group : 0;
    peek <= state[PEEK] && peeking[3:0] != 0;
  end

  wire [16*ARRAYS-1:0] results;
  for (genvar a = 0; a < ARRAYS; a = a + 1) begin : lane
    wire [SCORE_BITS-1:0] peeked;
    logic [SCORE_BITS-1:0] arrived;
    logic [15:0] result;
    lw_align_array #(CELLS, SCORE_BITS, INTERLEAVE, ADDRESS_BITS) array (
        .letter(word[5*a+:5]), .scores(word), .*);
    // A sum can only wrap from a score above the ceiling, which the best then shows.
    always_ff @(posedge clk) begin
      arrived <= peeked;
      result  <= {16'(arrived) > ceiling, 15'(arrived)};
    end
    assign results[16*a+:16] = result;
  end

  wire [47:0] description = {
    4'(ADDRESS_BITS - 1), 4'(INTERLEAVE), 8'(SCORE_BITS), 8'(CELLS), 8'(ARRAYS),
    PASS_REQUEST, lw_packets::FORMAT_VERSION
  };
  logic shows_description, shows_results;
  logic [BODY_BITS-1:0] body;
  always_ff @(posedge clk) begin
    shows_description <= status == lw_packets::DONE && is_describe;
    shows_results <= status == lw_packets::DONE && is_scores;
    body <= shows_results ? BODY_BITS'(results) : shows_description ? BODY_BITS'(description) : 0;
  end
  lw_reply_sender #(REPLY_BEATS) replies (.reply({body, status, request}), .*);

  wire unused_flags = |header[15:10];
endmodule

`default_nettype wire
