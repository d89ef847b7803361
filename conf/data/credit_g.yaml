builtin: credit_g
positive: bad
# The publisher's prices, by true class and then predicted class.
costs:
  bad: {good: 5}
  good: {bad: 1}
audit: sex
derive:
  sex: {column: personal_status, pattern: '^(male|female)'}
  marital_status: {column: personal_status, pattern: '^\w+ (.+)'}
  # A range stands for its midpoint, and an open range for its bound. Unknown savings are a gap.
  savings_balance:
    column: savings_status
    lookup: {'<100': 50, '100<=X<500': 300, '500<=X<1000': 750, '>=1000': 1000}
  years_employed:
    column: employment
    lookup: {unemployed: 0, '<1': 0.5, '1<=X<4': 2.5, '4<=X<7': 5.5, '>=7': 7}
  amount_per_month: {column: credit_amount, per: duration}
