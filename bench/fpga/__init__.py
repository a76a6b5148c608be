"""The FPGA cores: what they take of a real part, and how fast they would be on it."""
