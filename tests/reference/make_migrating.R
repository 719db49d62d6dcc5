# Writes migrating.csv, for the conversions of docs/migrating.md. Run it in this folder.
# It needs the package KernSmooth. The results are those of R 4.2.2.

set.seed(1)
n <- 120
d <- data.frame(x = sort(round(runif(n, 0, 10), 4)), skewed = sort(signif(rlnorm(n, 0, 3), 6)))
d$y <- round(sin(d$x) + 0.3 * rnorm(n), 4)

d$lowess_skewed <- lowess(d$skewed, d$y, f = 0.3, iter = 0, delta = 0)$y
d$lowess_wide <- lowess(d$x, d$y, f = 4, iter = 0, delta = 0)$y
d$spline_all_knots <- predict(smooth.spline(d$x, d$y, lambda = 1e-7, all.knots = TRUE), d$x)$y
d$spline_few_knots <- predict(smooth.spline(d$x, d$y, lambda = 1e-7), d$x)$y
d$ksmooth_normal <- ksmooth(d$x, d$y, "normal", 1, x.points = d$x)$y
d$ksmooth_box <- ksmooth(d$x, d$y, "box", 1.0001, x.points = d$x)$y
binned <- KernSmooth::locpoly(d$x, d$y, degree = 1, bandwidth = 0.5, gridsize = 20001, truncate = FALSE)
d$locpoly <- approx(binned$x, binned$y, d$x)$y
d$spline_cv <- predict(smooth.spline(d$x, d$y, cv = TRUE, all.knots = TRUE), d$x)$y

write.csv(lapply(d, sprintf, fmt = "%.15g"), "migrating.csv", row.names = FALSE, quote = FALSE)
