// An unsigned product of up to 18 x 18 bits, two cycles later. It stays a module of its own, so that each
// multiplier keeps its own input registers, which can then lie next to it.
`default_nettype none

(* keep_hierarchy *)
module lw_multiplier #(
    parameter integer A_BITS = 18,
    parameter integer B_BITS = 18
) (
    input  wire                      clk,
    input  wire  [       A_BITS-1:0] a,
    input  wire  [       B_BITS-1:0] b,
    output logic [A_BITS+B_BITS-1:0] product
);
  logic [A_BITS-1:0] x;
  logic [B_BITS-1:0] y;
  always_ff @(posedge clk) {x, y} <= {a, b};

  // A factor of one or two bits takes an adder and spares a multiplier.
  if (B_BITS <= 2) begin : by_b
    wire [1:0] bits = 2'(y);
    wire [A_BITS+B_BITS-1:0] once = (A_BITS + B_BITS)'(x);
    always_ff @(posedge clk) product <= (bits[0] ? once : 0) + (bits[1] ? once << 1 : 0);
  end else if (A_BITS <= 2) begin : by_a
    wire [1:0] bits = 2'(x);
    wire [A_BITS+B_BITS-1:0] once = (A_BITS + B_BITS)'(y);
    always_ff @(posedge clk) product <= (bits[0] ? once : 0) + (bits[1] ? once << 1 : 0);
  end else begin : whole
    always_ff @(posedge clk) product <= x * y;
  end
endmodule

`default_nettype wire
