// Finds the cut of a tree's node with the highest Gini gain, over UNITS attributes at once and a record a
// cycle. Every request gets one reply. docs/fpga.md gives the packets.
`default_nettype none

module lw_split_core #(
    parameter integer UNITS = 8,  // 1 to 64
    parameter integer CLASSES = 16,  // 2 to 128
    parameter integer COUNT_BITS = 20,  // 8 to 22: a node has fewer than 2^COUNT_BITS records
    localparam integer BEAT_BITS = 64 * ((UNITS + 7) / 8)
) (
    input wire aclk,
    input wire aresetn,

    input  wire [BEAT_BITS-1:0] s_axis_tdata,
    input  wire                 s_axis_tlast,
    input  wire                 s_axis_tvalid,
    output wire                 s_axis_tready,

    output wire [63:0] m_axis_tdata,
    output wire        m_axis_tlast,
    output wire        m_axis_tvalid,
    input  wire        m_axis_tready
);
  if (UNITS < 1 || UNITS > 64 || CLASSES < 2 || CLASSES > 128 ||
      COUNT_BITS < 8 || COUNT_BITS > 22) begin : check
    $error("a parameter of lw_split_core is outside the range that its declaration gives");
  end

  localparam logic [7:0] SPLIT = 2, WRONG_TOTALS = 4;
  localparam logic [2:0] HEADER = 0, SQUARES = 1, TOTALS = 2, RECORDS = 3, DISCARD = 4, REDUCE = 5, REPLY = 6;
  logic [2:0] state;

  wire clk = aclk, reset = !aresetn;
  wire [BEAT_BITS-1:0] data;
  wire last, valid;
  lw_stream_input #(BEAT_BITS) requests (.ready(state != REDUCE && state != REPLY), .*);

  logic [7:0] request, status, classes, attributes, next_class;
  logic [COUNT_BITS-1:0] records, records_to_come;
  logic is_within_limits;
  wire has_result, disagrees, has_cut;
  wire is_last_record = records_to_come == 1;

  task automatic refuse(input logic [7:0] cause);
    status <= cause;
    state  <= last ? REPLY : DISCARD;
  endtask

  always_ff @(posedge clk) begin
    case (state)
      HEADER: begin
        {attributes, classes, request} <= data[23:0];
        records <= data[32+:COUNT_BITS];
        is_within_limits <= data[15:8] != 0 && data[15:8] <= 8'(CLASSES) && data[23:16] <= 8'(UNITS) &&
            data[63:32] != 0 && data[63:32+COUNT_BITS] == 0;
        status <= lw_packets::DONE;
        if (valid) begin
          if (data[7:0] != lw_packets::DESCRIBE && data[7:0] != SPLIT)
            refuse(lw_packets::UNKNOWN_REQUEST);
          else if (last != (data[7:0] == lw_packets::DESCRIBE)) refuse(lw_packets::WRONG_LENGTH);
          else state <= last ? REPLY : SQUARES;
        end
      end
      SQUARES: begin
        next_class <= 0;
        records_to_come <= records;
        if (valid) begin
          if (!is_within_limits) refuse(lw_packets::BEYOND_LIMITS);
          else if (last) refuse(lw_packets::WRONG_LENGTH);
          else state <= TOTALS;
        end
      end
      TOTALS:
      if (valid) begin
        next_class <= next_class + 1'b1;
        if (last) refuse(lw_packets::WRONG_LENGTH);
        else if (next_class + 1'b1 == classes) state <= RECORDS;
      end
      RECORDS:
      if (valid) begin
        records_to_come <= records_to_come - 1'b1;
        if (last != is_last_record) refuse(lw_packets::WRONG_LENGTH);
        else if (last) state <= REDUCE;
      end
      DISCARD: if (valid && last) state <= REPLY;
      REDUCE:  if (has_result && !m_axis_tvalid) state <= HEADER;
      default: if (!m_axis_tvalid) state <= HEADER;
    endcase
    if (reset) state <= HEADER;
  end

  logic start, load, count;
  logic [2*COUNT_BITS-1:0] word;
  logic [8*UNITS-1:0] beat;
  always_ff @(posedge clk) begin
    start <= valid && state == SQUARES;
    load  <= valid && state == TOTALS;
    count <= valid && state == RECORDS;
    word  <= data[2*COUNT_BITS-1:0];
    // There is no cut after the last record.
    beat  <= state == TOTALS ? {UNITS{next_class}} : data[8*UNITS-1:0] & {UNITS{!last, 7'h7f}};
  end

  wire [3*COUNT_BITS-3:0] numerator;
  wire [2*COUNT_BITS-3:0] denominator;
  wire [7:0] attribute;
  wire [COUNT_BITS-1:0] position;
  lw_split_units #(UNITS, CLASSES, COUNT_BITS) units (.finish(state == REDUCE), .*);

  wire [175:0] cut = {64'(denominator), 64'(numerator), 32'(position), 8'd0, attribute};
  wire [39:0] description = {8'(COUNT_BITS), 8'(CLASSES), 8'(UNITS), SPLIT, lw_packets::FORMAT_VERSION};
  wire [191:0] result = {has_cut && !disagrees ? cut : 176'd0, disagrees ? WRONG_TOTALS : status, request};
  wire [191:0] remark = {status == lw_packets::DONE ? 176'(description) : 176'd0, status, request};
  wire [191:0] reply = state == REDUCE ? result : remark;
  lw_reply_sender #(3) replies (.send(state == REPLY || (state == REDUCE && has_result)), .*);

  wire unused_beyond_the_units = |data;
endmodule

`default_nettype wire
