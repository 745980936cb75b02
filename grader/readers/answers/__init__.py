"""Answers as people type them and tools print them: numbers, lists, rules and trees."""
