description: The fast path. A text FCN, word shapes, a strip reader, and alignment of the query against its probabilities.
detector: {use: fcn}
proposer: {use: shapes}
pruner: {use: heatmap, when: late, threshold: 0.05}
descriptor: {use: strips}
scorer: {use: align}
