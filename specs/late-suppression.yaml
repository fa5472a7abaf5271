description: TextProposals in the ranker's order, without those that the FCN finds cold.
extends: textproposals
detector: {use: fcn}
pruner: {use: heatmap, when: late, threshold: 0.05}
