# Copies rows until every class is as large as the largest.
_target_: imblearn.over_sampling.RandomOverSampler
