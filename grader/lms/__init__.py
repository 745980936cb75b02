"""From an LMS download to grades and feedback that the LMS takes back."""
