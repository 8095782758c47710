# Writes R's tables for the simulated inputs, and versions.txt. Run here: Rscript make_tables.R
suppressPackageStartupMessages({
  library(afex)
  library(emmeans)
})
afex_options(emmeans_model = "multivariate")
emm_options(msg.interaction = FALSE)
BETWEEN <- c("group", "age", "hand")
WITHIN <- c("block", "difficulty", "cue")

stack <- function(tables) {
  columns <- unique(unlist(lapply(tables, names)))
  do.call(rbind, lapply(tables, function(table) {
    table[setdiff(columns, names(table))] <- NA
    table[columns]
  }))
}

save_table <- function(table, ...) {
  numbers <- vapply(table, is.numeric, TRUE)
  table[numbers] <- lapply(table[numbers], signif, 12)
  write.csv(table, file.path(...), row.names = FALSE, quote = FALSE, na = "")
}

fit <- function(data, measure, type) {
  present <- function(factors) if (any(factors %in% names(data))) intersect(factors, names(data))
  for (name in present(c(BETWEEN, WITHIN))) data[[name]] <- factor(data[[name]])
  suppressMessages(aov_ez(
    "participant", measure, data,
    between = present(BETWEEN), within = present(WITHIN), type = type
  ))
}

anova_table <- function(model) {
  read <- function(...) suppressWarnings(anova(model, ...))
  plain <- read(correction = "none", es = "pes")
  table <- data.frame(
    effect = rownames(plain), df1 = plain$`num Df`, df2 = plain$`den Df`, F = plain$F,
    p = plain$`Pr(>F)`, partial_eta_sq = plain$pes, generalised_eta_sq = read(es = "ges")$ges,
    ss_effect = plain$F * plain$MSE * plain$`num Df`, ss_error = plain$MSE * plain$`den Df`
  )
  if (!length(attr(model, "within"))) return(table)
  details <- suppressWarnings(summary(model))
  at <- match(table$effect, rownames(details$pval.adjustments))
  mauchly <- unclass(details$sphericity.tests)
  table[c("mauchly_w", "mauchly_p")] <- mauchly[match(table$effect, rownames(mauchly)), ]
  for (name in c("GG", "HF")) {
    corrected <- as.data.frame(read(correction = name))[c("num Df", "den Df", "Pr(>F)")]
    corrected[is.na(at), ] <- NA
    epsilon <- unname(details$pval.adjustments[at, paste(name, "eps")])
    table[paste0(tolower(name), c("_epsilon", "_df1", "_df2", "_p"))] <- cbind(epsilon, corrected)
  }
  table
}

# The noncentralities at which 97.5% and 2.5% of the distribution lie below the statistic.
limits <- function(below, range) {
  vapply(c(0.975, 0.025), function(share) {
    if (below(range[1]) < share) return(0)
    uniroot(function(shift) below(shift) - share, range, tol = 1e-13)$root
  }, 0)
}

label <- function(values) gsub("\\bX([0-9])", "\\1", values) # afex puts an X before a number

# The pooled SD of people's own scores on each contrast: the model's residuals, weighted as the
# contrast weighs the within cells. Its between weights sum to 1, or to 1 and -1.
standardisers <- function(model, contrasts) {
  errors <- as.matrix(residuals(model$lm))
  design <- unique(model.matrix(model$lm))
  apply(contrasts@linfct, 1, function(row) {
    by_cell <- solve(t(design), matrix(row, ncol = ncol(errors)))
    added <- by_cell %*% by_cell[which.max(rowSums(by_cell^2)), ] > 1e-12
    weights <- colSums(by_cell[added, , drop = FALSE])
    sqrt(sum((errors %*% weights)^2) / df.residual(model$lm))
  })
}

# `scale` turns emmeans's whole-number polynomials into coefficients per step.
t_rows <- function(model, contrasts, kind, factor, by, contrast, level, scale = NULL) {
  plain <- summary(contrasts, by = NULL, infer = TRUE, adjust = "none")
  size <- plain$estimate / standardisers(model, contrasts)
  shifts <- mapply(function(t, df) {
    limits(function(shift) suppressWarnings(pt(t, df, shift)), t + c(-1, 1) * (4 + abs(t) / 1.5))
  }, plain$t.ratio, plain$df)
  ratio <- plain$SE / standardisers(model, contrasts)
  names <- label(plain[[contrast]])
  per <- if (is.null(scale)) 1 else unname(scale[names])
  data.frame(
    kind, factor, contrast = names, by, level = if (by == "") "" else label(plain[[level]]),
    estimate = plain$estimate / per, se = plain$SE / per,
    ci_low = plain$lower.CL / per, ci_high = plain$upper.CL / per,
    statistic = plain$t.ratio, df1 = NA, df2 = plain$df, p = plain$p.value,
    p_adjusted = summary(contrasts, by = NULL, adjust = "holm")$p.value,
    effect_size = size, effect_size_low = shifts[1, ] * ratio, effect_size_high = shifts[2, ] * ratio
  )
}

f_rows <- function(kind, factor, by, level, f, df1, df2, p) {
  shifts <- mapply(function(f, df1, df2) {
    limits(function(shift) suppressWarnings(pf(f, df1, df2, shift)), c(0, 50 + 5 * f * df1))
  }, f, df1, df2)
  data.frame(
    kind, factor, contrast = "", by, level = label(level), statistic = f, df1, df2, p,
    p_adjusted = p.adjust(p, "holm"), effect_size = f * df1 / (f * df1 + df2),
    effect_size_low = shifts[1, ] / (shifts[1, ] + df1 + df2 + 1),
    effect_size_high = shifts[2, ] / (shifts[2, ] + df1 + df2 + 1)
  )
}

simple_effects <- function(model, means, factor, by) {
  # This also tries the interactions at each level, and prints errors for those that have more
  # degrees of freedom than the error has. They are not used.
  joint <- joint_tests(model, by = by)
  joint <- joint[joint$`model term` == factor, ]
  # joint_tests rounds F to three decimals, but not p.
  f <- qf(joint$p.value, joint$df1, joint$df2, lower.tail = FALSE)
  stopifnot(abs(f - joint$F.ratio) < 0.00051)
  wald <- f_rows("simple_effect", factor, by, joint[[by]], f, joint$df1, joint$df2, joint$p.value)
  if (!factor %in% WITHIN || joint$df1[1] == 1) return(wald)

  steps <- contrast(means, "consec", name = "step")
  test <- mvcontrast(steps, "identity", mult.name = "step", by = NULL, adjust = "none")
  exact <- f_rows("simple_effect", factor, by, joint[[by]], test$F.ratio, test$df1, test$df2, test$p.value)
  wald$kind <- "simple_effect_wald"
  interval <- c("effect_size_low", "effect_size_high")
  wald[interval] <- exact[interval]
  rbind(exact, wald)
}

follow_up_table <- function(model) {
  factors <- c(names(attr(model, "between")), names(attr(model, "within")))
  tables <- list()
  add <- function(table) tables[[length(tables) + 1]] <<- table
  for (factor in factors) {
    add(t_rows(model, pairs(emmeans(model, factor)), "pairwise", factor, "", "contrast"))
  }
  for (factor in factors) for (by in setdiff(factors, factor)) {
    means <- emmeans(model, factor, by = by)
    add(simple_effects(model, means, factor, by))
    add(t_rows(model, pairs(means), "simple_pairwise", factor, by, "contrast", by))
  }
  if (!"block" %in% factors) return(stack(tables))

  steps <- seq_along(attr(model, "within")$block)
  polynomials <- emmeans:::poly.emmc(steps)
  scale <- c(linear = sum(polynomials$linear * steps), quadratic = sum(polynomials$quadratic * steps^2))
  trends <- function(by) contrast(emmeans(model, "block", by = by), "poly", max.degree = 2, name = "trend")
  add(t_rows(model, trends(NULL), "trend", "block", "", "trend", scale = scale))
  for (by in setdiff(factors, "block")) {
    add(t_rows(model, trends(by), "simple_trend", "block", by, "trend", by, scale))
    differences <- pairs(trends(by), by = "trend")
    add(t_rows(model, differences, "trend_difference", "block", by, "trend", "contrast", scale))
  }
  stack(tables)
}

for (case in Sys.glob("within*")) {
  data <- read.csv(file.path(case, "scores.csv"))
  for (type in 2:3) {
    save_table(anova_table(fit(data, "score", type)), case, sprintf("anova_type%d.csv", type))
  }
  save_table(follow_up_table(fit(data, "score", 2)), case, "follow_ups.csv")
}

trials <- read.csv("study/trials.csv")
trials$accuracy <- as.numeric(trials$response_x == trials$target_x)
scores <- merge(
  aggregate(accuracy ~ participant + group + block + difficulty, trials, mean),
  aggregate(rt ~ participant + group + block + difficulty, trials[trials$accuracy == 1, ], mean)
)
stopifnot(nrow(scores) == 22 * 6)
write.csv(cbind(scores, simulated = "True"), "study/scores.csv", row.names = FALSE, quote = FALSE)
for (measure in c("accuracy", "rt")) {
  model <- fit(scores, measure, 2)
  save_table(anova_table(model), "study", sprintf("anova_%s.csv", measure))
  save_table(follow_up_table(model), "study", sprintf("follow_ups_%s.csv", measure))
}

packages <- c("afex", "car", "emmeans")
versions <- vapply(packages, function(name) format(packageVersion(name)), "")
writeLines(c(paste("R", getRversion()), paste(packages, versions)), "versions.txt")
