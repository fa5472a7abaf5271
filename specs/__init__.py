"""The named pipelines. This folder installs as `textspot.specs`."""
