"""A device beside the CPU path and PyTorch. It needs only NumPy and PyTorch."""
