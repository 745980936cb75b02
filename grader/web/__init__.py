"""The review page: a local web app over the marks store."""
