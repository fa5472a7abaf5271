description: TextProposals only where the FCN sees text. Cold regions are dropped before cues and clustering.
extends: textproposals
detector: {use: fcn, look: 0}  # Faint heat counts here, so the FCN looks everywhere.
pruner: {use: heatmap, when: early, threshold: 0.14, rank: both}
descriptor: {top: 100}
