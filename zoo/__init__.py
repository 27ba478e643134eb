"""The parts that models are made of, each a typed config with pure methods."""
