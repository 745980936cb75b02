"""Turn findings and reference values into words, pages and PDFs."""
