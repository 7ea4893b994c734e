"""From a matrix to clusters: the search, the network, the algorithms, and their pipeline."""
