import os

# Faults that marking would turn into a review should fail a test instead.
os.environ.setdefault("GRADER_DEBUG", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
