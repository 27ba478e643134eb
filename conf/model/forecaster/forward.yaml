kind: forward
