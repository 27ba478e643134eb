kind: rnn
