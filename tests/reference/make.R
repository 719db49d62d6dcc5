# Writes the stored results that the tests compare with. Run it in this folder: Rscript make.R
# It needs the packages mgcv and forecast. The results are those of R 4.2.2.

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

splines <- line[c("x", "y", "w", "at")]
splines$even <- seq(0, 10, length.out = n)
for (df in c(5, 20)) {
  fit <- smooth.spline(splines$even, line$y, line$w, df = df, all.knots = TRUE)
  splines[paste0(c("smooth_", "df_"), df)] <- list(predict(fit, line$at)$y, fit$df)
}
knots <- min(line$x) + diff(range(line$x)) / 17 * (-3:20)
fit <- mgcv::gam(y ~ s(x, bs = "ps", k = 20), data = line, weights = w, knots = list(x = knots),
                 method = "REML", control = list(newton = list(conv.tol = 1e-11)))
result <- predict(fit, at, se.fit = TRUE)
splines[c("ps", "ps_se", "ps_sigma", "ps_df")] <-
  list(result$fit, result$se.fit, sqrt(fit$sig2), sum(fit$edf))
store("splines.csv", splines)

space <- data.frame(a = round(runif(n, 0, 10), 3), b = round(rnorm(n, 0, 30), 2), c = round(rexp(n), 3))
space$y <- round(sin(space$a) + space$b / 30 + space$c^2 + 0.3 * rnorm(n), 4)
space$w <- line$w
at <- 1.1 * space[c("a", "b", "c")]
for (degree in 1:2) {
  space[[paste0("two_", degree)]] <- predict(exact_loess(y ~ a + b, space, span = 0.4, degree = degree), at)
}
space$symmetric <- predict(exact_loess(y ~ a + b, space, span = 0.5, family = "symmetric"), at)
space$unscaled <- predict(exact_loess(y ~ a + c, space, span = 0.5, normalize = FALSE), at)
fit <- loess(y ~ a + b + c, space, weights = w, span = 0.6, surface = "direct", statistics = "exact")
result <- predict(fit, at, se = TRUE)
space[c("three", "three_se", "three_sigma")] <- list(result$fit, result$se.fit, fit$s)
store("several.csv", space)

forecasts <- data.frame(actual = round(cumsum(rnorm(40)), 3))
forecasts$first <- round(forecasts$actual + as.numeric(arima.sim(list(ar = 0.5), 40)), 3)
forecasts$second <- round(forecasts$actual + 1.5 * rnorm(40), 3)
for (horizon in c(1, 4)) for (power in 1:2) {
  test <- with(forecasts, forecast::dm.test(actual - first, actual - second, h = horizon, power = power))
  forecasts[paste(c("statistic", "p"), horizon, power, sep = "_")] <- list(test$statistic, test$p.value)
}
store("diebold_mariano.csv", forecasts)
