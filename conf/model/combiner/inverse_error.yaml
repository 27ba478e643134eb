kind: inverse_error
