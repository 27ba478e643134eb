"""From publishers' and users' files to a market: the panel that models see."""
