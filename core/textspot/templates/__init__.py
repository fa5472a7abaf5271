"""Jinja templates: the HTML reports, and the files of a new plugin."""
