kind: trimmed
