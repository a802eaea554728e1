"""Results of stages, kept under the content of all that they depend on. Only studies use it."""
