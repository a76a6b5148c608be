// Times a pass: `feed` is high for a cycle for each place, and `store` likewise, LATENCY cycles later.
`default_nettype none

module lw_pass_timer #(
    parameter integer ADDRESS_BITS = 13,
    parameter integer LATENCY = 106
) (
    input wire clk,
    input wire reset,

    input wire                    begin_pass,
    input wire [ADDRESS_BITS-1:0] last_place,

    output logic feed,
    output logic store,
    output logic is_running
);
  localparam integer WAIT_BITS = $clog2(LATENCY);

  logic [ADDRESS_BITS-1:0] to_feed, to_store;
  logic [WAIT_BITS-1:0] to_wait;
  logic is_waiting;

  always_ff @(posedge clk) begin
    to_feed <= to_feed - 1'b1;
    to_wait <= to_wait - 1'b1;
    if (to_feed == 0) feed <= 1'b0;
    if (is_waiting && to_wait == 0) {is_waiting, store} <= 2'b01;
    if (store) to_store <= to_store - 1'b1;
    if (store && to_store == 0) {store, is_running} <= 0;
    if (begin_pass) begin
      {to_feed, to_store, to_wait} <= {last_place, last_place, WAIT_BITS'(LATENCY - 1)};
      {feed, is_waiting, is_running} <= 3'b111;
    end
    if (reset) {feed, is_waiting, store, is_running} <= 0;
  end
endmodule

`default_nettype wire
