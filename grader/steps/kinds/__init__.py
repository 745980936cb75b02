"""The built-in step kinds. Each module is named after the kind that it defines."""
