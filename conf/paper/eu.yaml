# The euro area's autoencoders in Table A2. The parts' own defaults are the US values.
reducer:
  ae: {learning_rate: 0.000277, activation: tanh, batch_size: 27}
compressor:
  ae: {learning_rate: 0.058653, batch_size: 43}
