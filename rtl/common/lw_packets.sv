// What the packets of both cores share. docs/fpga.md gives them whole.
`default_nettype none

package lw_packets;
  localparam logic [7:0] FORMAT_VERSION = 1;
  // A request's first byte.
  localparam logic [7:0] DESCRIBE = 1;
  // A reply's second byte.
  localparam logic [7:0] DONE = 0, UNKNOWN_REQUEST = 1, WRONG_LENGTH = 2, BEYOND_LIMITS = 3;
endpackage

`default_nettype wire
