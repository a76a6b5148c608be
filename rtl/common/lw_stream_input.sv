// Takes an AXI4-Stream at a beat a cycle. A spare register catches the beat that is under way when the core
// stops, so that TREADY comes straight from a flip-flop.
`default_nettype none

module lw_stream_input #(
    parameter integer WIDTH = 64
) (
    input wire clk,
    input wire reset,

    input  wire  [WIDTH-1:0] s_axis_tdata,
    input  wire              s_axis_tlast,
    input  wire              s_axis_tvalid,
    output logic             s_axis_tready,

    output logic [WIDTH-1:0] data,
    output logic             last,
    output logic             valid,
    input  wire              ready
);
  logic [WIDTH:0] spare;
  wire advances = ready || !valid;

  always_ff @(posedge clk) begin
    if (s_axis_tready) spare <= {s_axis_tlast, s_axis_tdata};
    if (advances) begin
      {last, data} <= s_axis_tready ? {s_axis_tlast, s_axis_tdata} : spare;
      valid <= s_axis_tvalid || !s_axis_tready;
    end
    s_axis_tready <= advances || (s_axis_tready && !s_axis_tvalid);
    if (reset) begin
      valid <= 1'b0;
      s_axis_tready <= 1'b1;
    end
  end
endmodule

`default_nettype wire
