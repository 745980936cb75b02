"""Turn untrusted hand-ins into files, sheets and reports."""
