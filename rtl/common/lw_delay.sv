// A value, DEPTH cycles later. A depth of 0 is a wire.
`default_nettype none

module lw_delay #(
    parameter integer WIDTH = 1,
    parameter integer DEPTH = 1
) (
    input  wire             clk,
    input  wire [WIDTH-1:0] now,
    output wire [WIDTH-1:0] later
);
  for (genvar i = 0; i <= DEPTH; i = i + 1) begin : stage
    logic [WIDTH-1:0] value;
    if (i == 0) begin : first
      assign value = now;
    end else begin : next
      always_ff @(posedge clk) value <= stage[i-1].value;
    end
  end
  assign later = stage[DEPTH].value;

  wire unused_at_depth_0 = clk;
endmodule

`default_nettype wire
