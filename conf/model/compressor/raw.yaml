kind: raw
