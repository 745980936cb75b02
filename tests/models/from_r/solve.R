# The models assignment with R's default settings, which wrote the other files in this folder.
# Beside the four tables as CSV, run: Rscript solve.R OUT SEED
suppressMessages({
  library(arules); library(class); library(e1071); library(pROC); library(rpart)
})
arguments <- commandArgs(TRUE)
dir.create(arguments[1], showWarnings = FALSE)
out <- function(name) file.path(arguments[1], name)
set.seed(as.integer(arguments[2]))

wine <- read.csv("wine.csv", stringsAsFactors = TRUE)
x <- scale(wine[, 1:13])
write.csv(data.frame(x, class = wine$class), out("wine_scaled.csv"))
sums <- sapply(1:8, function(k) kmeans(x, k)$tot.withinss)
write.csv(data.frame(k = 1:8, wcss = sums), out("wine_elbow.csv"))
clusters <- kmeans(x, 3)
write.csv(clusters$cluster, out("wine_clusters.csv"))
capture.output(print(rpart(class ~ ., wine)), file = out("wine_tree.txt"))
folds <- sample(rep(1:10, length.out = nrow(wine)))
write.csv(folds, out("wine_folds.csv"))
score <- function(rows) mean(knn(x[rows, ], x[-rows, ], wine$class[rows], k = 5) == wine$class[-rows])
validated <- mean(sapply(1:10, function(fold) score(which(folds != fold))))
held_out <- score(sample(nrow(wine), 0.7 * nrow(wine)))

baskets <- as(as.matrix(read.csv("baskets.csv")) == 1, "transactions")
mine <- function(...) apriori(baskets, list(supp = 0.15, ...), control = list(verbose = FALSE))
write(mine(target = "frequent"), out("baskets_itemsets.csv"), sep = ",")
capture.output(inspect(mine(conf = 0.7)), file = out("baskets_rules.txt"))

capture.output(summary(lm(rent ~ ., read.csv("flats.csv"))), file = out("flats_regression.txt"))

loans <- read.csv("loans.csv", stringsAsFactors = TRUE)
train <- loans[1:200, ]
test <- loans[201:300, ]
bits <- function(y) -sum(prop.table(table(y)) * log2(prop.table(table(y))))
gain <- function(v) bits(train$arrears) - sum(tapply(train$arrears, v, bits) * table(v)) / 200
fit <- glm(arrears ~ ., binomial, train)
capture.output(summary(fit), file = out("loans_logistic.txt"))
write.csv(exp(coef(fit)), out("loans_odds.csv"))
chances <- predict(fit, test, type = "response")
write.csv(chances, out("loans_probabilities.csv"))
curve <- suppressMessages(roc(test$arrears, chances))
write.csv(coords(curve), out("loans_roc.csv"))
write.csv(knn(train[, 1:2], test[, 1:2], train$arrears, k = 7), out("loans_knn.csv"))
bayes <- predict(naiveBayes(arrears ~ ., train), test)
write.csv(bayes, out("loans_bayes.csv"))
counts <- table(predicted = bayes, actual = test$arrears)
capture.output(counts, file = out("loans_confusion.txt"))

say <- function(title, value) { cat(title, "\n", sep = ""); print(value); cat("\n") }
sink(out("answers.txt"))
say("Within-cluster sum of squares", clusters$tot.withinss)
say("Cross-validation", validated)
say("Hold-out", held_out)
say("Entropy and information gain", c(
  entropy = bits(train$arrears), housing = gain(train$housing), contract = gain(train$contract)
))
say("AUC", auc(curve))
say("Performance of naive Bayes", c(
  accuracy = sum(diag(counts)) / 100,
  precision = counts[2, 2] / sum(counts[2, ]),
  recall = counts[2, 2] / sum(counts[, 2])
))
sink()
