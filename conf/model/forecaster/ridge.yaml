kind: ridge
