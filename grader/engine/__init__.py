"""The one evaluator behind the model answer, marking and self-checking."""
