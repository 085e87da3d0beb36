"""The paper's experiments, on our own flows and parts."""
