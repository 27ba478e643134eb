"""The fused kernel: a whole training run in one compiled loop, with a member in each lane."""
