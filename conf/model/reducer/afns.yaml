kind: afns
