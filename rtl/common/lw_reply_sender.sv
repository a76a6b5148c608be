// Sends a reply as one AXI4-Stream packet of 64-bit beats, lowest first. `send` counts while TVALID is low.
`default_nettype none

module lw_reply_sender #(
    parameter integer BEATS = 2
) (
    input wire clk,
    input wire reset,

    input wire [64*BEATS-1:0] reply,
    input wire                send,

    output wire [63:0] m_axis_tdata,
    output wire        m_axis_tlast,
    output logic       m_axis_tvalid,
    input  wire        m_axis_tready
);
  logic [64*BEATS-1:0] waiting;
  logic [BEATS-1:0] is_last;

  assign m_axis_tdata = waiting[63:0];
  assign m_axis_tlast = is_last[0];

  always_ff @(posedge clk) begin
    if (!m_axis_tvalid) begin
      waiting <= reply;
      is_last <= BEATS'(1) << (BEATS - 1);
      m_axis_tvalid <= send;
    end else if (m_axis_tready) begin
      waiting <= waiting >> 64;
      is_last <= is_last >> 1;
      m_axis_tvalid <= !m_axis_tlast;
    end
    if (reset) m_axis_tvalid <= 1'b0;
  end
endmodule

`default_nettype wire
