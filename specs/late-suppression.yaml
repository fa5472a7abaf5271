description: TextProposals in the ranker's order, without those that the FCN finds cold.
extends: textproposals
detector: {use: fcn, look: 0}  # Faint heat counts here, so the FCN looks everywhere.
pruner: {use: heatmap, when: late, threshold: 0.05}
