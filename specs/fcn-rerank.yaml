description: TextProposals, ordered by their energy in the FCN's map.
extends: textproposals
detector: {use: fcn, look: 0}  # Faint heat counts here, so the FCN looks everywhere.
pruner: {use: heatmap, when: late, threshold: 0, rank: energy}
descriptor: {top: 1500}  # The hottest boxes are parts of words, so whole ones come later.
