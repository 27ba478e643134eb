kind: kalman
