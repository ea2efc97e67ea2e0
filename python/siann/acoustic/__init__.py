"""Features, state log-likelihoods, Viterbi search and alignment."""
