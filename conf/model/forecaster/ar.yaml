kind: ar
