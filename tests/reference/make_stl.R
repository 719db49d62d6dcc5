# Writes stl.csv: R's stl with all jumps at 1 and the windows and passes of statsmodels.
set.seed(20)
n <- 149
y <- 0.02 * (1:n) + sin(2 * pi * (1:n) / 12) * (1 + (1:n) / n) + rnorm(n, 0, 0.3)
parts <- function(...) {
  fit <- stl(ts(y, frequency = 12), l.window = 13, s.jump = 1, t.jump = 1, l.jump = 1, ...)
  fit$time.series[, c("trend", "seasonal")]
}
table <- cbind(
  y,
  parts(s.window = 7, s.degree = 1, t.window = 23, inner = 5, outer = 0),
  parts(s.window = 13, s.degree = 1, t.window = 21, inner = 2, outer = 15),
  parts(s.window = "periodic", t.window = 19, inner = 5, outer = 0)
)
colnames(table) <- c("y", outer(c("trend", "seasonal"), c("plain", "robust", "periodic"), paste, sep = "_"))
write.csv(table, "stl.csv", row.names = FALSE, quote = FALSE)
