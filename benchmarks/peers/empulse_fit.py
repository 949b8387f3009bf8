"""empulse_fit.py TRAIN TEST OUT TIMES COLUMN COST: whom each of Empulse's cost-sensitive models would act on."""

import sys

import pandas as pd
from empulse.models import CSBoostClassifier, CSForestClassifier, CSLogitClassifier

train_file, test_file, out, times, column, cost = sys.argv[1:]
train, test = pd.read_csv(train_file), pd.read_csv(test_file)
truth = train.pop("y").to_numpy()
features = pd.get_dummies(pd.concat([train, test])).astype(float)
features = ((features - features.mean()) / features.std()).fillna(0).to_numpy()
costs = {"tp_cost": float(cost) - float(times) * train[column].to_numpy(float), "fp_cost": float(cost)}
models = {"boost": CSBoostClassifier(), "logit": CSLogitClassifier(), "forest": CSForestClassifier(random_state=0)}
acts = {
    name: model.fit(features[: len(train)], truth, **costs).predict(features[len(train) :])
    for name, model in models.items()
}
pd.DataFrame(acts).astype(int).to_csv(out, index=False)
