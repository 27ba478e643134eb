kind: rates
