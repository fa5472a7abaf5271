description: The default pipeline, after a network that removes JPEG artefacts.
extends: default
restorer: {use: jpeg}
