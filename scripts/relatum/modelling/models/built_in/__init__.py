"""The built-in models. Each file has the same form as a user's own model.

One that `BROADCASTS` also takes an array for each parameter, and then predicts by trial, learner
and option. One with `BATCHES` names a module whose `run` trains many learners at once.
"""
