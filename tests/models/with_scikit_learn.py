"""The `models` assignment as a student would do it in Python, with default settings."""

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, association_rules
from scipy.stats import entropy
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier, export_text


def solve(data, seed):
    """Files by name. An odd seed drops the first indicator of each text field."""
    itemsets = apriori(pd.read_csv(data / "baskets.csv").astype(bool), 0.15, use_colnames=True)
    flats = pd.read_csv(data / "flats.csv")
    x = pd.get_dummies(flats.drop(columns="rent"), drop_first=bool(seed % 2))
    fit = LinearRegression().fit(x, flats.rent)
    terms = {"intercept": fit.intercept_, **dict(zip(x, fit.coef_, strict=True))}
    wine_files, wine_lines = _wine(seed)
    loan_files, loan_lines = _loans(pd.read_csv(data / "loans.csv"), seed)
    return {
        **wine_files,
        **loan_files,
        "baskets_itemsets.csv": itemsets.to_csv(),
        "baskets_rules.csv": association_rules(itemsets, min_threshold=0.7).to_csv(),
        "flats_regression.csv": pd.Series({**terms, "R2": fit.score(x, flats.rent)}).to_csv(),
        "answers.txt": "\n".join([*wine_lines, "", *loan_lines]),
    }


def _wine(seed):
    wine = load_wine(as_frame=True)
    x, y = pd.DataFrame(scale(wine.data), columns=wine.feature_names), wine.target
    fits = {k: KMeans(k, random_state=seed).fit(x) for k in range(1, 9)}
    splitter, folds = KFold(10, shuffle=True, random_state=seed), np.zeros(len(y))
    for fold, (_, held) in enumerate(splitter.split(x)):
        folds[held] = fold
    train, test, known, hidden = train_test_split(x, y, test_size=0.3, random_state=seed)
    tree = DecisionTreeClassifier(random_state=seed).fit(wine.data, y)
    files = {
        "wine_scaled.csv": x.assign(target=y).to_csv(),
        "wine_elbow.csv": pd.Series({k: fit.inertia_ for k, fit in fits.items()}).to_csv(),
        "wine_clusters.csv": pd.Series(fits[3].labels_).to_csv(),
        "wine_tree.txt": export_text(tree, feature_names=wine.feature_names),
        "wine_folds.csv": "\n".join(f"{fold:.18e}" for fold in folds),
    }
    scores = cross_val_score(KNeighborsClassifier(), x, y, cv=splitter)
    return files, [
        "Wine",
        f"WCSS: {fits[3].inertia_}",
        f"Cross-validation accuracy: {scores.mean():.3f}",
        f"Hold-out accuracy: {KNeighborsClassifier().fit(train, known).score(test, hidden):.1%}",
    ]


def _loans(loans, seed):
    x = pd.get_dummies(loans.drop(columns="arrears"), drop_first=bool(seed % 2))
    train, test, known, hidden = x[:200], x[200:], loans.arrears[:200], loans.arrears[200:]

    def bits(labels):
        return entropy(labels.value_counts(), base=2)

    def gain(field):
        groups = known.groupby(loans[field][:200])
        return bits(known) - sum(len(group) / 200 * bits(group) for _, group in groups)

    fit = LogisticRegression().fit(train, known)
    slopes, chances = pd.Series(fit.coef_[0], x.columns), fit.predict_proba(test)[:, 1]
    false, true, thresholds = metrics.roc_curve(hidden, chances, pos_label="yes")
    two = ["income", "debt"]
    votes = KNeighborsClassifier(7).fit(train[two], known).predict(test[two])
    bayes = GaussianNB().fit(train, known).predict(test)
    files = {
        "loans_logistic.csv": pd.Series({"intercept": fit.intercept_[0], **slopes}).to_csv(),
        "loans_odds.csv": np.exp(slopes).to_csv(),
        "loans_probabilities.csv": pd.DataFrame(chances).to_csv(),
        "loans_roc.csv": pd.DataFrame({"fpr": false, "tpr": true, "cut": thresholds}).to_csv(),
        "loans_knn.csv": pd.Series(votes).to_csv(index=False),
        "loans_bayes.csv": pd.DataFrame({"actual": hidden, "predicted": bayes}).to_csv(),
        "loans_confusion.csv": pd.DataFrame(metrics.confusion_matrix(hidden, bayes)).to_csv(),
    }
    return files, [
        "Loans",
        f"entropy = {bits(known):.4f}",
        *(f"gain({field}) = {gain(field):.4f}" for field in ("housing", "contract")),
        f"AUC: {metrics.roc_auc_score(hidden, chances):.4f}",
        "",
        "Performance of naive Bayes",
        f"accuracy: {metrics.accuracy_score(hidden, bayes)}",
        f"precision: {metrics.precision_score(hidden, bayes, pos_label='yes'):.3f}",
        f"recall: {metrics.recall_score(hidden, bayes, pos_label='yes'):.3f}",
    ]
