// An unsigned product five cycles later, from 18 x 18-bit pieces. B may have up to 54 bits.
`default_nettype none

module lw_wide_product #(
    parameter integer A_BITS = 58,
    parameter integer B_BITS = 38
) (
    input  wire                      clk,
    input  wire  [       A_BITS-1:0] a,
    input  wire  [       B_BITS-1:0] b,
    output logic [A_BITS+B_BITS-1:0] product
);
  localparam integer LIMB = 18, BITS = A_BITS + B_BITS;
  localparam integer A_LIMBS = (A_BITS + LIMB - 1) / LIMB, B_LIMBS = (B_BITS + LIMB - 1) / LIMB;

  for (genvar j = 0; j < 3; j = j + 1) begin : row
    wire [BITS-1:0] sum;
    if (j < B_LIMBS) begin : present
      localparam integer B_WIDTH = B_BITS - LIMB * j < LIMB ? B_BITS - LIMB * j : LIMB;
      // Every other piece lies side by side, so a row is one addition.
      wire [2*LIMB*((A_LIMBS+1)/2)-1:0] even, odd;
      for (genvar i = 0; i < A_LIMBS + A_LIMBS % 2; i = i + 1) begin : limb
        localparam integer A_WIDTH = A_BITS - LIMB * i < LIMB ? A_BITS - LIMB * i : LIMB;
        wire [2*LIMB-1:0] piece;
        if (A_WIDTH <= 0) begin : absent
          assign piece = 0;
        end else begin : present
          wire [A_WIDTH+B_WIDTH-1:0] own;
          lw_multiplier #(A_WIDTH, B_WIDTH) multiplier (clk, a[LIMB*i+:A_WIDTH], b[LIMB*j+:B_WIDTH], own);
          assign piece = (2 * LIMB)'(own);
        end
        if (i % 2 == 0) begin : on_even
          assign even[LIMB*i+:2*LIMB] = piece;
        end else begin : on_odd
          assign odd[LIMB*(i-1)+:2*LIMB] = piece;
        end
      end
      logic [A_BITS+B_WIDTH-1:0] both;
      always_ff @(posedge clk) both <= (A_BITS + B_WIDTH)'(even) + (A_BITS + B_WIDTH)'({odd, LIMB'(0)});
      assign sum = BITS'(both) << LIMB * j;
      wire unused_zeros = |even;
    end else begin : absent
      assign sum = 0;
    end
  end

  logic [BITS-1:0] low_rows, high_row;
  always_ff @(posedge clk) begin
    low_rows <= row[0].sum + row[1].sum;
    high_row <= row[2].sum;
    product  <= low_rows + high_row;
  end
endmodule

`default_nettype wire
