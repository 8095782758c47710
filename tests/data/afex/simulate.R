# Writes the simulated inputs. No row comes from a person. Run here: Rscript simulate.R
set.seed(1)

# `sizes` has the people in each between cell, with the first factor changing fastest.
simulate_scores <- function(case, between, sizes, within) {
  people <- data.frame(participant = sprintf("p%02d", seq_len(sum(sizes))))
  cell <- rep(seq_along(sizes), sizes)
  if (length(between)) people <- cbind(people, expand.grid(between)[cell, , drop = FALSE])
  k <- prod(lengths(within))
  # Mixed noise is not spherical, and every cell has a mean of its own.
  noise <- matrix(rnorm(nrow(people) * k), ncol = k) %*% (diag(k) + rnorm(k * k, sd = 0.3))
  means <- matrix(rnorm(length(sizes) * k, sd = 0.6), ncol = k)[cell, , drop = FALSE]
  scores <- 5 + means + noise + rnorm(nrow(people)) + 2 * col(noise) / k
  data <- if (length(within)) merge(people, expand.grid(within), by = NULL) else people
  data$score <- round(c(scores), 2)
  data$simulated <- "True"
  dir.create(case, showWarnings = FALSE)
  write.csv(data, file.path(case, "scores.csv"), row.names = FALSE, quote = FALSE)
}

group <- list(group = c("a", "b", "c"))
age <- list(age = c("old", "young"))
hand <- list(hand = c("left", "right"))
difficulty <- list(difficulty = c("easy", "hard"))
cue <- list(cue = c("colour", "shape", "size"))
blocks <- function(count) list(block = seq_len(count))

simulate_scores("within0_between2", c(group, age), c(3, 5, 4, 6, 2, 4), list())
simulate_scores("within1_between3", c(group, age, hand), rep(c(2, 4, 3, 2, 3), length = 12), blocks(5))
simulate_scores("within2_between0", list(), 12, c(blocks(4), cue))
simulate_scores("within2_between1_balanced", group, c(5, 5, 5), c(blocks(4), difficulty))
simulate_scores("within2_between1", group, c(4, 8, 5), c(blocks(4), cue))
simulate_scores("within2_between2", c(group, age), c(3, 5, 4, 6, 2, 4), c(blocks(3), difficulty))
simulate_scores("within3_between0", list(), 10, c(blocks(3), difficulty, cue))
simulate_scores("within3_between1", age, c(5, 9), c(blocks(3), difficulty, cue))
simulate_scores("within3_between2", c(group, age), c(2, 4, 3, 4, 2, 3), c(blocks(3), difficulty, cue))

# A study by trial: 12 items, each with one target among four positions, in each of three blocks.
people <- data.frame(
  participant = sprintf("p%02d", 1:22),
  group = rep(c("blocked", "control", "interleaved"), c(6, 9, 7)),
  skill = rnorm(22, sd = 0.4),
  pace = rnorm(22, sd = 0.12)
)
items <- data.frame(
  difficulty = rep(c("easy", "hard"), each = 6), item = sprintf("i%02d", 1:12), target_x = 1:4
)
trials <- merge(merge(items, data.frame(block = 1:3), by = NULL), people, by = NULL)
hard <- trials$difficulty == "hard"
rate <- c(blocked = 0.5, control = 0.2, interleaved = 0.8)[trials$group]
chance <- plogis(0.4 + trials$skill - 0.7 * hard + rate * (trials$block - 1))
repeat { # until everybody has a correct answer in every cell
  correct <- runif(nrow(trials)) < chance
  if (all(tapply(correct, trials[c("participant", "block", "difficulty")], any))) break
}
wrong <- (trials$target_x + sample(0:2, nrow(trials), replace = TRUE)) %% 4 + 1
trials$response_x <- ifelse(correct, trials$target_x, wrong)
log_rt <- 6.8 + trials$pace + 0.15 * hard - 0.15 * rate * trials$block + 0.2 * !correct
trials$rt <- round(rlnorm(nrow(trials), log_rt, 0.25))
trials$simulated <- "True"
columns <- c(
  "participant", "group", "block", "difficulty", "item", "target_x", "response_x", "rt", "simulated"
)
dir.create("study", showWarnings = FALSE)
write.csv(trials[columns], "study/trials.csv", row.names = FALSE, quote = FALSE)
