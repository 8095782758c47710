# The short texts of a choice task. `collect.texts` replaces any of them by name.

# Before a block, or a run of trials of another kind
part: Part {part} of {parts}
before_practice: These trials are for practice.
before_study: Please watch, and try to remember what you see.
before_choice: Please choose one option each time.
before_test: Now choose as well as you can. You will get no feedback.
before_generalise: Some of what follows may be new. Choose as well as you can. You will get no feedback.
before_keys: "Keep your fingers on these keys: {keys}."

# In a trial. A row's own `prompt` takes the place of the first three.
study: Remember this.
choose_for_item: Which one goes with it?
choose: Choose one.
option: Option {number}
right: Correct!
wrong: Incorrect.
wrong_answer: Incorrect. The right answer has the tick.
answer: The right answer has the tick.
won: You won {points:point|points}.
lost: You lost {points:point|points}.
nothing: No points.
too_slow: Too slow!
key_space: Space
key_enter: Enter
