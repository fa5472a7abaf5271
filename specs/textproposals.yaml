description: TextProposals alone, with no FCN. The best proposals go to the strip reader.
proposer: {use: textproposals}
descriptor: {use: strips, top: 300}
scorer: {use: align}
