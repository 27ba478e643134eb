kind: bvar
