"""Pages, style sheets, feedback wording and the bundled assignments."""
