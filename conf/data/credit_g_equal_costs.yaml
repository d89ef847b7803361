# German credit with every error priced alike, as in the paper.
defaults: [credit_g, _self_]
costs:
  bad: {good: 1}
