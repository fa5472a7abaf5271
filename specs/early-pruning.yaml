description: TextProposals only where the FCN sees text. Cold regions are dropped before cues and clustering.
extends: textproposals
detector: {use: fcn}
pruner: {use: heatmap, when: early, threshold: 0.14, rank: both}
descriptor: {top: 100}
