kind: rw
