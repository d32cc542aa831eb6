"""Records a context's requests and errors, and holds its rules for mocks and headers."""
