"""The weekly answer: the newest forecast, its trade, its journal, exports and explanations."""
