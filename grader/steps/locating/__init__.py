"""Tell from a student's words which item a number, a passage or a file is for."""
