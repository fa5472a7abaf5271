description: A dense map of character classes, with TextProposals boxes scored by their histograms.
extends: early-pruning
descriptor: {use: strong-label, top: 1000}
scorer: {use: histogram, midpoint: 0.794, steepness: 21.6}
