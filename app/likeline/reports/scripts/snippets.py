"""The pieces that exported scripts are made of, each in Python and in R. §name is filled in."""

from typing import NamedTuple


class Code(NamedTuple):
    python: str
    r: str


VECTOR = Code("np.array([§values])", "c(§values)")
READ = Code(
    '§names = np.loadtxt(Path(__file__).with_name(§file), delimiter=",", skiprows=1, ndmin=2).T',
    """# The data lies beside this script, whether it is run by source() or by Rscript.
sourced <- unlist(Filter(is.character, lapply(rev(sys.frames()), function(frame) frame$ofile)))
given <- gsub("~+~", " ", sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
places <- file.path(dirname(c(sourced, given, ".")), §file)
place <- c(places[file.exists(places)], places)[1]
invisible(list2env(read.csv(place, colClasses = "numeric"), environment()))""",
)
ONES = Code("np.ones(len(y))", "rep(1, length(y))")
COLUMNS = Code("np.column_stack([§columns])", "cbind(§columns)")

# Each transform, and the size of its slope, which carries an error bar along.
TRANSFORMS = {
    "log": (Code("np.log(§v)", "log(§v)"), "/ abs(y)"),
    "log10": (Code("np.log10(§v)", "log10(§v)"), "/ abs(y * 2.302585092994046)"),
    "sqrt": (Code("np.sqrt(§v)", "sqrt(§v)"), "/ (2 * y**0.5)"),
    "square": (Code("§v**2", "§v^2"), "* abs(2 * y)"),
    "reciprocal": (Code("1 / §v", "1 / §v"), "/ y**2"),
}

POLYNOMIAL_TO_RAW = Code(
    """i, j = np.indices((§size, §size))
to_raw = scipy.special.comb(j, i) * (-centre[0]) ** abs(j - i) / width[0] ** j""",
    """to_raw <- outer(0:§degree, 0:§degree, function(i, j) choose(j, i) * (-centre)^abs(j - i) / width^j)""",
)
PLANE_TO_RAW = Code(
    "to_raw = np.diag([1, *(1 / width)])\nto_raw[0, 1:] = -centre / width",
    "to_raw <- diag(c(1, 1 / width))\nto_raw[1, -1] <- -centre / width",
)
TERMS = Code(
    "def terms_at(§x):\n§centred    return §columns\n",
    "terms_at <- function(§x) {\n§centred  §columns\n}",
)
LINEAR_VALUES = Code("terms_at(§x) @ p", "drop(terms_at(§x) %*% p)")
MEAN_OF_LINK = {
    "identity": Code("§eta", "§eta"),
    "log": Code("np.exp(§eta)", "exp(§eta)"),
    "logit": Code("scipy.special.expit(§eta)", "plogis(§eta)"),
}
FORMULA = Code("def formula(§arguments):\n    return §formula\n", "formula <- function(§arguments) §formula")
FORMULA_VALUES = Code("formula(§x, *p)", "do.call(formula, c(list(§x), unname(p)))")
CURVE = Code(
    "def curve_at(p, §x):\n    return §mean\n\ndef mean_at(p):\n    return curve_at(p, §x)",
    "curve_at <- function(p, §x) §mean\nmean_at <- function(p) curve_at(p, §x)",
)

LOG_LIKELIHOOD = Code(
    "def log_likelihood_at(p§more):\n    mean = mean_at(p)\n    return np.sum(§density)",
    "log_likelihood_at <- function(p§more) {\n  mean <- mean_at(p)\n  sum(§density)\n}",
)
GLM_FAMILIES = {"logit": Code("Binomial", "binomial"), "log": Code("Poisson", "poisson")}

GLM_TRIALS = Code(", var_weights=trials", ", weights = trials")

# Each solver leaves the coefficients in `p`, and their covariance in `cov` if it has one.
LEAST_SQUARES = Code(
    'fit = sm.WLS(§target, X, weights=1 / y_error**2).fit(method="qr")\np, cov = fit.params, §cov',
    "fit <- lm(I(§target) ~ 0 + X, weights = 1 / y_error^2, tol = 1e-12)\np <- coef(fit)\ncov <- §cov",
)
LEAST_SQUARES_COVARIANCES = {
    True: Code("fit.cov_params()", "vcov(fit)"),
    False: Code("scale**2 * fit.normalized_cov_params", "scale^2 * summary(fit)$cov.unscaled"),
}
GLM = Code(
    "fit = sm.GLM(y, X, sm.families.§family()§offset).fit(tol=1e-13)\np, cov = fit.params, fit.cov_params()",
    "fit <- glm(y ~ 0 + X, family = §family§offset, epsilon = 1e-13)\np <- coef(fit)\ncov <- vcov(fit)",
)
QUANTILE_REGRESSION = Code(
    """# Exact quantile regression: the coefficients are the dual values of a linear programme.
A, b = X / y_error[:, None], (§target) / y_error
units, unit = abs(A).max(axis=0), abs(b).max() or 1
fit = scipy.optimize.linprog(-b / unit, A_eq=(A / units).T, b_eq=0 * units, bounds=(§tau - 1, §tau))
p = -fit.eqlin.marginals * unit / units""",
    "p <- coef(quantreg::rq(I(§target) ~ 0 + X, tau = §tau, weights = 1 / y_error§method))",
)
NONLINEAR_LEAST_SQUARES = Code(
    """p, cov = scipy.optimize.curve_fit(
    lambda _, *p: mean_at(p), None, y, start, §sigma, absolute_sigma=§known, ftol=1e-14, xtol=1e-14
)""",
    """control <- nls.control(maxiter = 500, tol = 1e-7, warnOnly = TRUE, nDcentral = TRUE)
fit <- nls(y ~ mean_at(p), start = list(p = start), weights = 1 / y_error^2, control = control)
p <- coef(fit)
cov <- §cov""",
)
MAXIMUM_LIKELIHOOD = Code(
    """def cost(z):
    q = start + step * z
    return np.nan_to_num(-log_likelihood_at(§arguments), nan=np.inf)

z = np.zeros(len(start))
for _ in range(5):  # a restart frees a simplex that has stalled
    options = {"initial_simplex": z + 0.1 * np.eye(len(z) + 1, len(z)), "xatol": 1e-8, "maxiter": 5000}
    z = scipy.optimize.minimize(cost, z, method="Nelder-Mead", options=options).x
q = start + step * z
§names = §values""",
    """cost <- function(z) {
  q <- start + step * z
  -log_likelihood_at(§arguments)
}
z <- 0 * start
for (restart in 1:20) {  # a restart frees a simplex that has stalled
  control <- list(reltol = 1e-15, maxit = 5000, warn.1d.NelderMead = FALSE)
  z <- z + suppressWarnings(optim(0 * z, function(move) cost(z + move), control = control))$par
}
q <- start + step * z
§assignments""",
)
HESSIAN_COVARIANCE = Code(
    """hessian = sm.tools.numdiff.approx_hess(z, cost, 1e-4)
cov = (np.linalg.inv(hessian) * np.outer(step, step))[:§size, :§size]""",
    """hessian <- optimHess(z, cost, control = list(ndeps = 1e-4 + 0 * z))
cov <- (solve(hessian) * outer(step, step))[1:§size, 1:§size, drop = FALSE]""",
)
JACOBIAN = Code(
    """moves = 1e-4 * np.diag(step[:§size])
X = np.column_stack([(mean_at(p + move) - mean_at(p - move)) / (2 * move.sum()) for move in moves])""",
    """moves <- diag(1e-4 * step[1:§size], §size)
X <- apply(moves, 2, function(move) (mean_at(p + move) - mean_at(p - move)) / (2 * sum(move)))""",
)
# The covariance of least squares on the columns of X, for points whose errors are §unit.
WEIGHTED_COVARIANCE = Code(
    'root = np.linalg.inv(np.linalg.qr(X / (§unit)[:, None], mode="r"))\ncov = root @ root.T',
    "cov <- chol2inv(qr.R(qr(X / (§unit), tol = 0)))",
)
SPARSITY = Code(
    """# Errors come from how densely the residuals lie around the curve, in a Hall-Sheather window.
r = (y - mean_at(p)) / y_error
r = np.sort(np.append(0, r[abs(r) > 1e-6 * abs(r).mean()]))  # the points on the curve count once
n, z = len(r), scipy.stats.norm.ppf(§tau)
h = min((1.5 * 1.96**2 * scipy.stats.norm.pdf(z) ** 2 / (2 * z**2 + 1) / n) ** (1 / 3), 0.2)
low = min(max(round((§tau - h) * (n + 1)), 1), n - 1)
high = min(max(round((§tau + h) * (n + 1)), low + 1), n)
sparsity = (r[high - 1] - r[low - 1]) * (n + 1) / (high - low) if n > 2 else 0
if sparsity <= 1e-6 * abs(r).mean() or n * min(§tau, 1 - §tau) < 2:  # ties, or too few points on one side
    sparsity = max(sparsity, §assumed * scale)""",
    """# Errors come from how densely the residuals lie around the curve, in a Hall-Sheather window.
r <- (y - mean_at(p)) / y_error
r <- sort(c(0, r[abs(r) > 1e-6 * mean(abs(r))]))  # the points on the curve count once
n <- length(r)
z <- qnorm(§tau)
h <- min((1.5 * 1.96^2 * dnorm(z)^2 / (2 * z^2 + 1) / n)^(1 / 3), 0.2)
low <- min(max(round((§tau - h) * (n + 1)), 1), n - 1)
high <- min(max(round((§tau + h) * (n + 1)), low + 1), n)
sparsity <- if (n > 2) (r[high] - r[low]) * (n + 1) / (high - low) else 0
if (sparsity <= 1e-6 * mean(abs(r)) || n * min(§tau, 1 - §tau) < 2) {  # ties, or too few points on one side
  sparsity <- max(sparsity, §assumed * scale)
}""",
)

_STANDARDISE = Code(
    """# The penalty is on the slopes of standardised predictors; the intercept is free.
sd, middle = X[:, 1:].std(axis=0), np.average(X[:, 1:], axis=0, weights=y_error**-2)
level = np.average(y, weights=y_error**-2)
Z, target = (X[:, 1:] - middle) / sd / y_error[:, None], (y - level) / y_error
""",
    """# The penalty is on the slopes of standardised predictors; the intercept is free.
terms <- X[, -1, drop = FALSE]
sd <- apply(terms, 2, function(v) sqrt(mean((v - mean(v))^2)))
middle <- apply(terms, 2, weighted.mean, y_error^-2)
level <- weighted.mean(y, y_error^-2)
Z <- t((t(terms) - middle) / sd) / y_error
target <- (y - level) / y_error
""",
)
_UNSTANDARDISE = Code(
    "\np = np.append(level - middle @ (b / sd), b / sd)", "\np <- c(level - sum(middle * b / sd), b / sd)"
)
_RIDGE = Code(
    "b = np.linalg.lstsq(np.vstack([Z, §strength**0.5 * np.eye(len(sd))]), np.append(target, 0 * sd))[0]",
    "b <- qr.solve(rbind(Z, diag(sqrt(§strength), length(sd))), c(target, 0 * sd), tol = 1e-14)",
)
_LASSO = Code(
    """gram, pull, b = Z.T @ Z, Z.T @ target, start[1:] * sd
for j in 2000 * list(range(len(b))):  # coordinate descent
    free = pull[j] - gram[j] @ b + gram[j, j] * b[j]
    b[j] = np.sign(free) * max(abs(free) - §strength, 0) / gram[j, j]""",
    """gram <- crossprod(Z)
pull <- crossprod(Z, target)
b <- start[-1] * sd
for (j in rep(seq_along(b), 2000)) {  # coordinate descent
  free <- pull[j] - sum(gram[j, ] * b) + gram[j, j] * b[j]
  b[j] <- sign(free) * max(abs(free) - §strength, 0) / gram[j, j]
}""",
)
PRIORS = {
    "ridge": Code(*map("".join, zip(_STANDARDISE, _RIDGE, _UNSTANDARDISE, strict=True))),
    "lasso": Code(*map("".join, zip(_STANDARDISE, _LASSO, _UNSTANDARDISE, strict=True))),
    "normal": Code(
        """# The exact posterior: each prior counts as one more observation, of zero.
Q, R = np.linalg.qr(np.vstack([X / (scale * y_error[:, None]), np.diag(1 / prior_sd)]))
root = np.linalg.inv(R)
p, cov = root @ Q.T @ np.append(y / (scale * y_error), 0 * prior_sd), root @ root.T""",
        """# The exact posterior: each prior counts as one more observation, of zero.
factors <- qr(rbind(X / (scale * y_error), diag(1 / prior_sd, ncol(X))), tol = 0)
p <- qr.coef(factors, c(y / (scale * y_error), 0 * prior_sd))
cov <- chol2inv(qr.R(factors))""",
    ),
}

SCALES = {
    2: Code(
        "np.sqrt(np.mean(((y - mean_at(p)) / y_error) ** 2))", "sqrt(mean(((y - mean_at(p)) / y_error)^2))"
    ),
    1: Code(
        "§steepness * np.mean((y - mean_at(p)) * (§tau - (y < mean_at(p))) / y_error)",
        "§steepness * mean((y - mean_at(p)) * (§tau - (y < mean_at(p))) / y_error)",
    ),
}
ESTIMATES = {False: Code("p", "unname(p)"), True: Code("to_raw @ p", "drop(to_raw %*% p)")}
STD_ERRORS = {
    False: Code("np.sqrt(np.diag(cov))", "unname(sqrt(diag(cov)))"),
    True: Code("np.sqrt(np.diag(to_raw @ cov @ to_raw.T))", "sqrt(diag(to_raw %*% cov %*% t(to_raw)))"),
}
PRINT_TABLE = Code(
    'print("parameter", §titles, sep="\\t")\nfor row in zip([§names], §columns):\n    print(*row, sep="\\t")',
    "print(data.frame(parameter = c(§names), §columns), digits = 10)",
)
PRINT_VALUE = Code('print("§name", §name, sep="\\t")', 'cat("§name", format(§name, digits = 10), "\\n")')

# What a Python script imports, by the text that shows the need.
IMPORTS = {
    "Path(": "from pathlib import Path",
    "np.": "import numpy as np",
    "scipy.optimize.": "import scipy.optimize",
    "scipy.special.": "import scipy.special",
    "scipy.stats.": "import scipy.stats",
    "sm.": "import statsmodels.api as sm",
}
# And the packages to install, likewise. R has the rest built in.
PACKAGES = {
    "python": {"np.": "numpy", "scipy.": "scipy", "sm.": "statsmodels", "plt.": "matplotlib"},
    "r": {f"{name}::": name for name in ("quantreg", "MASS", "nlme")},
}
