# Writes the stored results that the tests compare with. Run it in this folder: Rscript make.R
# It was last run with R 4.2.2.

store <- function(name, table) {
  write.csv(lapply(table, sprintf, fmt = "%.15g"), name, row.names = FALSE, quote = FALSE)
}
exact_loess <- function(formula, data, ...) {
  loess(formula, data, ..., control = loess.control(surface = "direct", statistics = "exact"))
}

set.seed(1)
n <- 120
line <- data.frame(x = round(runif(n, 0, 10), 2), w = round(exp(rnorm(n)), 3))
line$y <- round(sin(line$x) + 0.3 * rnorm(n), 4)
line$y[c(7, 50, 91)] <- c(4, -5, 3)
line$at <- round(seq(-1, 11, length.out = n), 4)

one <- line
for (iterations in c(0, 3)) {
  fit <- lowess(line$x, line$y, f = 0.3, iter = iterations, delta = 0)
  one[[paste0("lowess_", iterations)]] <- fit$y[rank(line$x, ties.method = "first")]
}
at <- data.frame(x = line$at)
for (degree in 0:2) {
  one[[paste0("degree_", degree)]] <- predict(exact_loess(y ~ x, line, span = 0.4, degree = degree), at)
}
one$wide <- predict(exact_loess(y ~ x, line, span = 2), at)
one$symmetric <- predict(exact_loess(y ~ x, line, span = 0.4, family = "symmetric"), at)
for (name in c("plain", "weighted")) {
  line$v <- if (name == "plain") 1 else line$w
  fit <- loess(y ~ x, line, weights = v, span = 0.4, surface = "direct", statistics = "exact")
  result <- predict(fit, at, se = TRUE)
  one[paste0(name, c("", "_se", "_sigma", "_df"))] <-
    list(result$fit, result$se.fit, fit$s, fit$trace.hat)
}
store("loess.csv", one)
